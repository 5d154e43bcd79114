"""Asks wpa_supplicant about the fabric's interfaces."""

from __future__ import annotations

import re
from typing import Sequence

from ...base.parsing import pairs
from ...machine.host import Host
from ...machine.tools import ToolResult
from ...model.readings.fabric import FabricPort, Supplicant, Supplicants
from ...model.verdict import Entity

_SOCKETS = "run/wpa_supplicant"
_STATE = re.compile(r"AUTHENTICAT(ED|ING)|CONNECTING|DISCONNECTED|HELD|LOGOFF|RESTART|S_FORCE_(UN)?AUTH|UNKNOWN")
_NOBODY_LISTENS = re.compile(r"Failed to connect to .{0,300}(No such file or directory|Connection refused)")


def probe_wpa(host: Host, fabric: Sequence[FabricPort], declared: int | None) -> Supplicants:
    """With nothing declared, only active Ethernet ports are asked about."""
    found: list[Supplicant] = []
    for each in fabric if declared != 0 else ():
        interfaces = each.interfaces
        if interfaces and (declared or (each.port.active and not each.is_infiniband)):
            # Each plane has a supplicant. A port's other interfaces are bonds and VLANs.
            planes = [member.name for member in each.port.members if each.device.representors]
            for interface in planes or [min(interfaces, key=lambda name: not host.exists(f"{_SOCKETS}/{name}"))]:
                result = host.run("wpa_cli", "status", "-i", interface)
                if result.status in ("absent", "unknown") and not found:
                    return Supplicants(problem=f"wpa_cli {result.problem()}")
                found.append(_read(each.entity, result))
        elif declared:
            found.append(Supplicant(each.entity, problem="it has no network interface to ask about"))
    return Supplicants(tuple(found))


def _read(entity: Entity, result: ToolResult) -> Supplicant:
    if _NOBODY_LISTENS.search(result.stderr + result.stdout):
        return Supplicant(entity)
    status = pairs(result.stdout, "=") if result.status == "ok" else {}
    state = status.get("Supplicant PAE state", "")
    if not _STATE.fullmatch(state):
        return Supplicant(entity, problem=f"wpa_cli {result.problem()}")
    # A port stays authorized while it renews its session.
    is_renewing = state in ("RESTART", "CONNECTING", "AUTHENTICATING") and status.get("suppPortStatus") == "Authorized"
    # When its calls go unanswered, the supplicant concludes that the port needs no authentication.
    is_unanswered = state == "AUTHENTICATED" and status.get("EAP state") == "IDLE"
    return Supplicant(entity, state, state == "AUTHENTICATED" or is_renewing, is_unanswered=is_unanswered)
