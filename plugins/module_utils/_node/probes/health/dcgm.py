"""``dcgmi health``, which reports on the watches that the site has set. Setting them would be a write."""

from __future__ import annotations

import json
import re
from typing import Any, Iterator

from ...machine.host import Host
from ...model.facts.gpu import GpuFacts
from ...model.readings.gpu import Dcgm, DcgmCause, DcgmIncident

HEALTH_QUERY = ("dcgmi", "health", "-c", "-j")

_OVERALL = "Overall Health"
_NO_ENGINE = re.compile("(?i)unable to (connect to host engine|establish a connection)|host engine connection invalid")
_RESULTS = ("Healthy", "Warning", "Failure")
# Where one message ends and the next begins. Wrapping can drop the comma between them.
_BOUNDARY = re.compile(
    r"(?<=\.), |(?=GPU [0-9]+'s NvLink link|GPU [0-9]+: Fabric State|Detected |IMEX \w+ status)"
    r"|(?= [0-9.]+ \S+ NvLink errors found)"
)
# From DCGM 4.6's health module. The first match counts, and any other message is as bad as DCGM says.
_CAUSES: tuple[tuple[DcgmCause, str], ...] = (
    ("link-down", r"NvLink link [0-9]+ is currently down"),
    ("imex", r"(?i)imex"),
    ("fabric", r"Fabric State is (?:Not Started|Failed)"),
    ("mild", r"Fabric State is"),  # in progress, or a state that DCGM can't read
    ("mild", r"Fabric Health: (?:Bandwidth Degraded|Route Recovery|Access Timeout Recovery)"),
    ("mild", r"effective BER"),  # errors that the link then mends; the symbol rate has those that remain
    ("mild", r"CPU_POWER_WATTS"),  # a processor at its power cap
    # DCGM only warns of these, though they may share a text with a failure.
    ("mild", r"which exceeds threshold|recovery successful|XID (?:67|73|121|137)\b"),
)


def probe_dcgm(host: Host, gpus: GpuFacts, hung_tool: str | None) -> Dcgm:
    if not any(gpu.vendor == "nvidia" and gpu.usable is not False for gpu in gpus.devices):
        return Dcgm(problem="the driver serves no GPU")
    if hung_tool:
        return Dcgm(problem=f"{hung_tool} is unresponsive, so dcgmi was not run")
    result = host.run(*HEALTH_QUERY)
    if result.status == "absent":
        return Dcgm(unused="dcgmi is not installed")
    if "Health watches not enabled" in result.stdout + result.stderr:
        return Dcgm(unused="DCGM's health watches are off")
    if _NO_ENGINE.search(result.stdout + result.stderr):
        return Dcgm(unused="DCGM's host engine is not running")
    try:
        return Dcgm(_read_report(json.loads(result.stdout)["body"]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Dcgm(problem=f"dcgmi {result.problem()}", is_unresponsive=result.status == "unresponsive")


def _read_report(body: Any) -> tuple[DcgmIncident, ...]:
    overall = body.pop(_OVERALL)["value"]
    if overall not in _RESULTS:
        raise ValueError(overall)
    incidents = list(_incidents(body, ()))
    is_explained = any(each.is_failure for each in incidents) if overall == "Failure" else incidents
    if overall != "Healthy" and not is_explained:
        incidents.append(DcgmIncident(overall == "Failure", f"the overall health is {overall}"))
    return tuple(incidents)


def _incidents(branches: Any, path: tuple[str, ...]) -> Iterator[DcgmIncident]:
    """The tree runs from a kind of device, through its number, to the systems that are ill."""
    for name, branch in branches.items():
        below = list(_incidents(branch.get("children") or {}, (*path, name)))
        yield from below
        if not below and branch.get("value") in ("Warning", "Failure"):
            place = " ".join(part for part in (*path, name) if part != "Errors")
            gpu = re.match(r"GPU (?:ID: )?([0-9]{1,4})\b ?", place)
            said = " ".join(branch.get("overflow") or [branch["value"]])
            text = ": ".join(filter(None, (place[gpu.end() :] if gpu else place, said)))
            causes = tuple(dict.fromkeys(_cause(each) for each in _BOUNDARY.split(said) if each.strip(" ,.")))
            index = int(gpu.group(1)) if gpu else None
            yield DcgmIncident(branch["value"] == "Failure", text, index, causes or ("other",))


def _cause(message: str) -> DcgmCause:
    return next((cause for cause, pattern in _CAUSES if re.search(pattern, message)), "other")
