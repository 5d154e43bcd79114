"""Has each InfiniBand fabric scanned once in a run, by the first of its hosts that can."""

from __future__ import annotations

import contextlib
import functools
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.values import as_bool, as_int, as_path
from .....module_utils._node.machine.host import MAX_TIMEOUT
from .....module_utils._node.model.facts.node import NodeFacts
from ...inputs.decode import decode
from ...inputs.variables import PREFIX, Variables
from ...model.subnet import as_guid, guid_text
from ...state.folder import State
from ...state.scans import FOLDER, store_scan
from .ibnetdiscover import parse_ibnetdiscover

RunModule = Callable[[str, Mapping[str, object]], Mapping[str, Any]]

DEFAULT_TIMEOUT = 120
MOST_FAILURES = 10  # in one run. Hosts scan in turn, so a whole fleet that fails would take hours
_PROGRESS_FILE = f"{FOLDER}/progress.json"
_PROGRESS_SECONDS = 900


@dataclass(frozen=True)
class ScanSettings:
    enabled: bool
    root: str
    timeout: int


@dataclass(frozen=True)
class _Progress:
    """What this run's hosts have done so far."""

    run: int
    updated: int
    ports: str = ""  # as one text, which every host of a large fleet can search quickly
    failures: int = 0


def read_scan_settings(variables: Variables) -> ScanSettings:
    timeout = variables.get("infiniband_timeout", functools.partial(as_int, least=1, most=MAX_TIMEOUT), DEFAULT_TIMEOUT)
    return ScanSettings(variables.get("infiniband_scan", as_bool, False), variables.get("root", as_path, "/"), timeout)


def scan_fabrics(host: str, facts: NodeFacts, variables: Variables, state: State, run_module: RunModule) -> None:
    """Scan the fabrics of this host that no other has scanned. Check mode could keep no scan, and so makes none."""
    settings, ports = read_scan_settings(variables), _active_ports(facts)
    if not settings.enabled or not ports or state.check_mode:
        return
    with state.locked(FOLDER):  # hosts are served by parallel processes
        progress = _load_progress(state)
        scanned = [port for port in ports if port in progress.ports]
        if len(scanned) == len(ports) or progress.failures >= MOST_FAILURES:
            return
        result = run_module("fabric_info", {"root": settings.root, "timeout": settings.timeout, "skip": scanned})
        reached: list[str] = []
        problems = [f"{each['device']} port {each['port']}: {each['problem']}" for each in result["failures"]]
        for scan in result["fabrics"]:
            try:
                subnet = parse_ibnetdiscover(scan["output"], "its output")
                reached += (guid_text(adapter.port_guid) for adapter in subnet.adapters)
                if subnet.switches:
                    store_scan(state, subnet)
            except RackwiseError as error:
                problems.append(f"{scan['device']} port {scan['port']}: {error}")
        failures = progress.failures + bool(problems)
        if problems:
            state.warnings.append(_failure_warning(host, problems[0], failures))
        ports_text = " ".join([progress.ports, *reached])
        progress = replace(progress, updated=int(time.time()), ports=ports_text, failures=failures)
        state.write(_PROGRESS_FILE, asdict(progress), counts=False)


def _active_ports(facts: NodeFacts) -> list[str]:
    return [
        guid_text(as_guid(port.guid, "a port's GUID"))
        for device in (facts.rdma.devices if facts.rdma else ())
        for port in device.ports
        if device.is_adapter and port.active and port.link_layer == "InfiniBand" and port.guid
    ]


def _load_progress(state: State) -> _Progress:
    """Ansible's workers are children of one process, which tells a run from the next. In time its id is reused."""
    fresh = _Progress(os.getppid(), int(time.time()))
    with contextlib.suppress(RackwiseError):
        stored = decode(_Progress, state.read(_PROGRESS_FILE), _PROGRESS_FILE)
        if stored.run == fresh.run and 0 <= fresh.updated - stored.updated < _PROGRESS_SECONDS:
            return stored
    return fresh


def _failure_warning(host: str, problem: str, failures: int) -> str:
    warning = f"{host}: the InfiniBand scan failed, and any earlier one is kept: {problem}"
    if failures < MOST_FAILURES:
        return warning
    return f"{warning}. After {failures} failures no more hosts try: set {PREFIX}infiniband_scan on those that can scan"
