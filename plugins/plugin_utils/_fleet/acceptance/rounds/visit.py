"""One host's part in a turn: from its order to the arguments of ``load_runs``, and from the answer to its reply."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import NamedTuple

from .....module_utils._node.model.facts.node import NodeFacts
from ..active.definition import ActiveTest, Place
from ..active.outcome import ToolFault, ending
from .records import Defect, Trial
from .turns import TurnOrder, TurnReply

TCP_PORT = 18515  # perftest's own
_SERVER_WAITS = 3600  # for its client's start. The lease ends it sooner, and so does the next order
_UNDER_WAY = ("waiting", "running")
_LAPSED = "it was ended, since the control node did not come back in time"


class CommandRun(NamedTuple):
    state: str
    rc: int | None = None
    stdout: str = ""
    stderr: str = ""


def arguments(order: TurnOrder, test: ActiveTest | None, now: float) -> dict[str, object]:
    """``test`` is that of the order's round."""
    start: list[dict[str, object]] = []
    if test and (own := order.own):
        address = (order.server if order.phase == "start" and order.server else own).address
        place = Place(address, own.address, own.device, own.port, own.gpus, TCP_PORT)
        if order.phase == "serve" and order.is_server:
            timeout = test.timeout + _SERVER_WAITS
            start = [{"id": _server(order), "command": test.server_for(place), "timeout": timeout, "is_server": True}]
        elif order.phase == "start" and order.is_client:
            delay = max(0, order.at - now)
            start = [
                {"id": _client(order), "command": test.command_for(place), "timeout": test.timeout, "delay": delay}
            ]
    is_last = order.phase == "finish"
    return {"lease": order.lease, "look": order.phase == "look", "finish": is_last, "start": start}


def leftovers(order: TurnOrder, runs: Collection[str]) -> list[str]:
    """``runs`` are those of the host's last answer. An earlier round's server would keep the port."""
    return sorted(set(runs) - {_server(order), _client(order)})


def reply(
    order: TurnOrder, test: ActiveTest | None, runs: Mapping[str, CommandRun], facts: Callable[[], NodeFacts | None]
) -> TurnReply:
    if not (test and order.own):
        return TurnReply()
    server, client, trial = runs.get(_server(order)), runs.get(_client(order)), None
    is_running = bool(client and client.state in _UNDER_WAY)
    if order.is_client and order.phase != "serve" and not is_running:
        trial = Trial(order.own.host, problem=_trouble(client, test))
        if client and client.state == "exited":
            outcome = test.read(client.rc, client.stdout, client.stderr)
            known = facts() if outcome.faults else None
            defects = tuple(_defect(fault, known) for fault in outcome.faults)
            trial = Trial(order.own.host, None, outcome.figure, outcome.problem, defects)
    has_failed = order.is_server and not (server and (server.state in _UNDER_WAY or server.rc == 0))
    return TurnReply(None, trial, is_running, _trouble(server, test) if has_failed else None)


def _trouble(run: CommandRun | None, test: ActiveTest) -> str:
    if run is None or run.state == "stopped":
        return _LAPSED
    if run.state == "timed_out":
        return f"it did not end within its timeout of {test.timeout:g} s"
    return run.stderr if run.state == "not_started" else f"it {ending(run.rc, run.stderr or run.stdout)}"


def _defect(fault: ToolFault, facts: NodeFacts | None) -> Defect:
    for gpu in facts.gpu.devices if facts and facts.gpu and fault.gpu is not None else ():
        if fault.gpu in (gpu.index, gpu.serial):
            return Defect(fault.message, f"GPU {gpu.address}", gpu.serial or gpu.uuid)
    if isinstance(fault.gpu, str):
        return Defect(fault.message, "GPU", fault.gpu)
    return Defect(fault.message, None if fault.gpu is None else f"GPU {fault.gpu}")


def _server(order: TurnOrder) -> str:
    return f"server-{order.round_number}"


def _client(order: TurnOrder) -> str:
    return f"client-{order.round_number}"
