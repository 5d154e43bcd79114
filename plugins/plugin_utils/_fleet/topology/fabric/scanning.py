"""Has each InfiniBand fabric scanned once in a run, by the first of its hosts that can."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.model.facts.node import NodeFacts
from ...inputs.declaring import PREFIX
from ...inputs.variables import Variables
from ...model.subnet import as_guid, guid_text
from ...state.folder import State
from ...state.run_notes import RunNotes
from ...state.scans import FOLDER, store_scan
from .ibnetdiscover import parse_ibnetdiscover

RunModule = Callable[[str, Mapping[str, object]], Mapping[str, Any]]

MOST_FAILURES = 10  # in one run. Hosts scan in turn, so a whole fleet that fails would take hours
_PROGRESS_SECONDS = 900  # after which a long run that discovers again also scans again


class _Progress(NamedTuple):
    """What this run's hosts have done so far."""

    updated: float = 0
    ports: str = ""  # as one text, which every host of a large fleet can search quickly
    failures: int = 0
    stored: Sequence[str] = ()  # the files


def scan_fabrics(
    host: str, facts: NodeFacts, variables: Variables, state: State, notes: RunNotes, run_module: RunModule
) -> None:
    """Scan the fabrics of this host that no other has scanned."""
    if not (variables.infiniband_scan and (ports := _active_ports(facts))):
        return
    with state.locked(FOLDER):  # hosts are served by parallel processes
        progress = _Progress(**notes.get("scan", state.folder) or {})
        if time.time() - progress.updated > _PROGRESS_SECONDS:
            progress = _Progress()
        scanned = [port for port in ports if port in progress.ports]
        if len(scanned) == len(ports) or progress.failures >= MOST_FAILURES:
            return
        result = run_module(
            "fabric_info", {"root": variables.root, "timeout": variables.infiniband_timeout, "skip": scanned}
        )
        reached: list[str] = []
        stored = list(progress.stored)
        problems = [f"{each['device']} port {each['port']}: {each['problem']}" for each in result["failures"]]
        for scan in result["fabrics"]:
            try:
                subnet = parse_ibnetdiscover(scan["output"], "its output")
                reached += (guid_text(adapter.port_guid) for adapter in subnet.adapters)
                if subnet.switches:
                    stored.append(store_scan(state, subnet))
            except RackwiseError as error:
                problems.append(f"{scan['device']} port {scan['port']}: {error}")
        failures = progress.failures + bool(problems)
        if problems:
            state.warnings.append(_failure_warning(host, problems[0], failures))
        progress = _Progress(time.time(), " ".join([progress.ports, *reached]), failures, stored)
        notes.put("scan", state.folder, progress._asdict())


def fresh_scans(state: State, notes: RunNotes) -> Sequence[str]:
    """The names of the stored scans that this run made."""
    return _Progress(**notes.get("scan", state.folder) or {}).stored


def _active_ports(facts: NodeFacts) -> list[str]:
    return [
        guid_text(as_guid(port.guid, "a port's GUID"))
        for device in (facts.rdma.devices if facts.rdma else ())
        for port in device.ports
        if device.is_adapter and port.active and port.link_layer == "InfiniBand" and port.guid
    ]


def _failure_warning(host: str, problem: str, failures: int) -> str:
    warning = f"{host}: the InfiniBand scan failed, and any earlier one is kept: {problem}"
    if failures < MOST_FAILURES:
        return warning
    return f"{warning}. After {failures} failures no more hosts try: set {PREFIX}infiniband_scan on those that can scan"
