"""The counters of Advanced Error Reporting, which also count what the log has left out or forgotten."""

from __future__ import annotations

from ...base.parsing import natural
from ...machine.host import Host
from ...model.readings.clock import Clock, Memory
from ...model.readings.counters import Rise
from ...model.readings.pcie import PcieErrors
from ..pci import DEVICES

_TOTALS = {"fatal": "TOTAL_ERR_FATAL", "nonfatal": "TOTAL_ERR_NONFATAL", "correctable": "TOTAL_ERR_COR"}
_SURPRISE_DOWN = ("SDES", "Surprise Down Error")  # the second in older kernels
_HOT_PLUG_SERVICES = ("pcie004", "pcie204")  # of a root port, and of a switch's
_KEPT_SECONDS = 3600


def probe_pcie_errors(host: Host, clock: Clock, memory: Memory) -> dict[str, PcieErrors]:
    """Of the functions that have had any. One that has left the bus keeps its last counts."""
    errors = _recall(memory, clock)
    since_last = clock.seconds_since(*memory["pcie"]["clock"]) if "pcie" in memory else clock.uptime or 0
    for address in host.entries(DEVICES):
        before = errors.get(address, PcieErrors())
        now = _read(host, address, before)
        if now.corrected > before.corrected:
            now = now._replace(rises=(*now.rises, Rise(now.corrected - before.corrected, 0, since_last)))
        errors[address] = now
    errors = {address: each for address, each in errors.items() if any(each)}
    memory["pcie"] = {"clock": [clock.now, clock.uptime], "errors": errors}
    return errors


def _read(host: Host, address: str, before: PcieErrors) -> PcieErrors:
    """Functions without the capability, guests and kernels before 4.19 have no such files."""
    folder = f"{DEVICES}/{address}"
    files = {name: host.value(f"{folder}/aer_dev_{name}", str.splitlines, optional=True) for name in _TOTALS}
    try:
        counts = {name: _counts(rows) for name, rows in files.items() if rows is not None}
        totals = {name: each[_TOTALS[name]] for name, each in counts.items()}
    except (ValueError, KeyError):
        return before._replace(is_garbled=True)
    now = before._replace(
        non_fatal=max(before.non_fatal, totals.get("nonfatal", 0)),
        corrected=totals.get("correctable", before.corrected),
        is_garbled=False,
    )
    if totals.get("fatal", 0) <= before.fatal:
        return now
    lost_links = sum(counts["fatal"].get(name, 0) for name in _SURPRISE_DOWN)
    is_slot = any(host.exists(f"{folder}/{address}:{service}") for service in _HOT_PLUG_SERVICES)
    return now._replace(fatal=totals["fatal"], may_be_unplugging=is_slot and lost_links >= totals["fatal"])


def _counts(rows: list[str]) -> dict[str, int]:
    return {name.strip(): natural(count) for name, __, count in (row.strip().rpartition(" ") for row in rows)}


def _recall(memory: Memory, clock: Clock) -> dict[str, PcieErrors]:
    if "pcie" not in memory:
        return {}
    passed = clock.seconds_since(*memory["pcie"]["clock"])
    errors = {}
    for address, fields in memory["pcie"]["errors"].items():
        each = PcieErrors(*fields)
        rises = (Rise(amount, age + passed, span) for amount, age, span in each.rises)
        errors[address] = each._replace(rises=tuple(rise for rise in rises if rise.age < _KEPT_SECONDS))
    return errors
