"""The IMEX service, on nodes that are declared to run it or are in a multi-node NVLink domain."""

from __future__ import annotations

import re

from ...machine.host import Host
from ...model.facts.gpu import GpuFacts
from ...model.readings.gpu import Imex
from .services import has_process

SERVICE_QUERY = ("systemctl", "is-active", "--quiet", "nvidia-imex.service")
STATE_QUERY = ("nvidia-imex-ctl", "-q")


def probe_imex(host: Host, gpus: GpuFacts, expected: bool | None, hung_tool: str | None) -> Imex:
    if expected is False or not (expected or gpus.clique):
        return Imex()
    service = host.run(*SERVICE_QUERY)
    if service.status == "failed" and not service.stderr.strip():
        if not (expected and has_process(host, "nvidia-imex")):
            return Imex(is_running=False)
        return _ask(host, hung_tool)._replace(is_outside_unit=True)
    if service.status != "ok":
        return Imex(problem=f"systemctl {service.problem()}")
    return _ask(host, hung_tool)


def _ask(host: Host, hung_tool: str | None) -> Imex:
    if hung_tool:
        return Imex(is_running=True, problem=f"{hung_tool} is unresponsive, so nvidia-imex-ctl was not run")
    result = host.run(*STATE_QUERY)
    state = result.stdout.strip()
    if not re.fullmatch(r"[A-Z][A-Z_ ]{0,40}", state) or "READ".startswith(state):
        return Imex(is_running=True, problem=f"nvidia-imex-ctl {result.problem()}")
    return Imex(is_running=True, state=state)
