"""Runs a campaign's rounds as turns. In each turn the hosts get orders, and their replies decide the next one.

Ansible has fewer forks than hosts, so no visit waits for a test. A round takes one turn to start its servers, one to
tell its clients when to start, and more to ask how they fare.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from .campaign import Campaign
from .records import Entrant, Round, Trial

Phase = Literal["look", "serve", "start", "poll", "finish", "done"]

_LEAST_LEASE = 30
_LEAST_WAIT, _MOST_WAIT = 1, 10


@dataclass(frozen=True)
class TurnOrder:
    run: str
    phase: Phase
    lease: float  # seconds after which the node ends its tests, unless it is visited again
    round_number: int = 0
    own: Entrant | None = None
    server: Entrant | None = None  # that it sends to
    is_server: bool = False
    is_client: bool = False
    at: float = 0  # when the clients start, by the control node's monotonic clock


@dataclass(frozen=True)
class TurnReply:
    gone: str | None = None  # why the host can't go on
    trial: Trial | None = None  # once its client has ended
    is_running: bool = False  # its client
    server_problem: str | None = None


@dataclass(frozen=True)
class Turn:
    run: str
    campaign: Campaign
    phase: Phase = "look"
    rounds: tuple[Round, ...] = ()  # under way
    results: dict[str, Trial] = field(default_factory=dict)  # of those rounds, by client
    number: int = 0
    began: float = 0  # this turn
    longest: float = 0  # of the turns so far, in seconds
    at: float = 0

    def orders(self) -> dict[str, TurnOrder]:
        campaign = self.campaign
        order = TurnOrder(self.run, self.phase, _LEAST_LEASE + 3 * self.longest, len(campaign.rounds), at=self.at)
        hosts = [each.host for each in campaign.entrants if each.host not in campaign.gone]
        if self.phase in ("look", "finish", "done"):
            return dict.fromkeys(() if self.phase == "done" else hosts, order)
        entrants = {(each.standard, each.rail, each.host): each for each in campaign.entrants}
        orders: dict[str, TurnOrder] = {}
        for each, trial in self._open():
            client = entrants[each.standard, each.rail, trial.client]
            server = entrants[each.standard, each.rail, trial.server] if trial.server else None
            orders[client.host] = replace(orders.get(client.host, order), own=client, server=server, is_client=True)
            if server:
                orders[server.host] = replace(orders.get(server.host, order), own=server, is_server=True)
        return orders

    def wait(self, now: float) -> float:
        """Seconds before this turn's visits. The longer a test has run, the less often it is asked after."""
        if self.phase != "poll":
            return 0
        return min(_MOST_WAIT, max(0, self.at - now) + max(_LEAST_WAIT, (now - self.at) / 2))

    def after(self, replies: Mapping[str, TurnReply], now: float) -> Turn:
        """``replies`` has one for each order."""
        gone = {**self.campaign.gone, **{host: reply.gone for host, reply in replies.items() if reply.gone}}
        ended = (_ended(trial, replies, gone) for __, trial in self._open())
        taken = replace(
            self,
            campaign=replace(self.campaign, gone=gone),
            results={**self.results, **{trial.client: trial for trial in ended if trial}},
            number=self.number + 1,
            longest=max(self.longest, now - self.began),
        )
        if self.phase in ("finish", "done"):
            return replace(taken, phase="done")
        if not any(taken._open()):
            return taken._next_rounds()
        if self.phase == "serve":  # the last client must have its order before the first one starts
            return replace(taken, phase="start", at=now + 1.5 * taken.longest)
        return replace(taken, phase="poll", at=self.at or self.began)

    def _open(self) -> Iterator[tuple[Round, Trial]]:
        return ((each, trial) for each in self.rounds for trial in each.trials if trial.client not in self.results)

    def _next_rounds(self) -> Turn:
        done = (replace(each, trials=tuple(self.results[one.client] for one in each.trials)) for each in self.rounds)
        campaign = replace(self.campaign, rounds=(*self.campaign.rounds, *done))
        rounds = tuple(campaign.next_rounds())
        phase: Phase = "finish" if not rounds else "start" if rounds[0].stage == "alone" else "serve"
        return replace(self, campaign=campaign, phase=phase, rounds=rounds, results={}, at=0)


def _ended(planned: Trial, replies: Mapping[str, TurnReply], gone: Mapping[str, str]) -> Trial | None:
    """A server may fail after it has served, so its trouble ends a flow only before the client has started."""
    client, server = replies[planned.client], replies.get(planned.server or "", TurnReply())
    if client.trial and not (client.trial.problem and planned.server):
        return replace(client.trial, server=planned.server)
    if dropped := [host for host in (planned.client, planned.server) if host in gone]:
        return replace(planned, problem=f"{dropped[0]} dropped out")
    problems = [f"the client on {planned.client}: {client.trial.problem}"] if client.trial else []
    if server.server_problem and not client.is_running:
        problems.insert(0, f"the server on {planned.server}: {server.server_problem}")
    return replace(planned, problem="; ".join(problems)) if problems else None
