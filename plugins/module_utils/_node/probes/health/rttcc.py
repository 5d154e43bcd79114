"""Reads the PPCC register of the fabric's RoCE adapters."""

from __future__ import annotations

from typing import Sequence

from ...base.parsing import pairs
from ...machine.host import Host
from ...machine.tools import ToolResult
from ...model.facts.cpu import Machine
from ...model.readings.fabric import FabricPort, PortRttcc, Rttcc

# Command 3 asks whether the algorithm is enabled. Without it, the answer is the algorithm's number.
_QUERY = (
    "-y",
    "--get",
    "--op",
    "cmd_type=3",
    "--reg_name=PPCC",
    "--indexes=local_port=1,pnat=0,lp_msb=0,algo_slot=0,algo_param_index=0",
)
_ASKED = "0x00000003"
_ANSWERS = {"0x00000000": False, "0x00000001": True}


def probe_rttcc(host: Host, machine: Machine, fabric: Sequence[FabricPort], declared: bool | None) -> Rttcc:
    ports = [each for each in fabric if each.answers_mellanox_tools and not each.is_infiniband]
    if not ports or (declared is None and not machine.is_oracle_cloud):
        return Rttcc()
    found: list[PortRttcc] = []
    for each in ports:
        result = host.run("mlxreg", "-d", each.device.name, *_QUERY)
        if result.status in ("absent", "unknown") and not found:
            return Rttcc(problem=f"mlxreg {result.problem()}")
        found.append(_read(each, result))
    return Rttcc(tuple(found))


def _read(port: FabricPort, result: ToolResult) -> PortRttcc:
    fields = pairs(result.stdout, "|") if result.status == "ok" else {}
    if fields.get("value") not in _ANSWERS or fields.get("cmd_type", _ASKED) != _ASKED:
        return PortRttcc(port, problem=f"mlxreg {result.problem()}")
    return PortRttcc(port, _ANSWERS[fields["value"]])
