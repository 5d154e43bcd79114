"""Reads the PPCC register of the fabric's RoCE adapters."""

from __future__ import annotations

from typing import Sequence

from ...base.parsing import pairs
from ...machine.host import Host
from ...model.facts.cpu import Machine
from ...model.readings.fabric import FabricPort, PortRttcc, Rttcc
from .mellanox import Answer, MellanoxTool, functions_behind

# Command 3 asks whether the algorithm is enabled. Without it, the answer is the algorithm's number.
_QUERY = (
    "-y",
    "--get",
    "--op",
    "cmd_type=3",
    "--reg_name=PPCC",
    "--indexes=local_port=1,pnat=0,lp_msb=0,algo_slot=0,algo_param_index=0",
)
# ConnectX-4 to ConnectX-6. Programmable congestion control came with ConnectX-6 Dx.
_WITHOUT_RTTCC = ("1013", "1015", "1017", "1019", "101b")
_ASKED = "0x00000003"
_ANSWERS = {"0x00000000": False, "0x00000001": True}


def probe_rttcc(host: Host, machine: Machine, fabric: Sequence[FabricPort], declared: bool | None) -> Rttcc:
    if declared is None and not machine.is_oracle_cloud:
        return Rttcc()
    tool = MellanoxTool(host, "mlxreg", "mstreg")
    found: list[PortRttcc] = []
    for each in fabric:
        for member, address in () if each.is_infiniband else functions_behind(host, each).items():
            answer = tool.ask(each, address, _QUERY)
            if member and answer.result.status == "unknown":  # an older capture, which did not ask about members
                continue
            if answer.is_missing and not found:
                return Rttcc(problem=answer.problem())
            found.append(_read(each, answer))
    return Rttcc(tuple(found))


def _read(port: FabricPort, answer: Answer) -> PortRttcc:
    result = answer.result
    fields = pairs(result.stdout, "|") if result.status == "ok" else {}
    if fields.get("value") in _ANSWERS and fields.get("cmd_type", _ASKED) == _ASKED:
        return PortRttcc(port, _ANSWERS[fields["value"]])
    if result.status == "failed" and port.device.device_id in _WITHOUT_RTTCC:
        return PortRttcc(port, problem="the adapter is too old to have RTTCC", is_refused=True)
    return PortRttcc(port, problem=answer.problem(), is_refused=answer.is_refused)
