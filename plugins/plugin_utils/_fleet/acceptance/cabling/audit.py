"""Compares the cabling plan with what InfiniBand or LLDP measured."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from .....module_utils._node.base.ordering import natural_key
from ...inputs.variables import Variables
from ...model.members import Member
from ...state.folder import State
from ...state.run_notes import RunNotes
from ..objection import Objection
from .defects import Defects, cited
from .doubts import Doubt, Reason, incomplete, why_unknown, why_unmeasured, why_unnamed, why_vague
from .from_infiniband import add_infiniband
from .from_lldp import add_lldp
from .host_ports import FleetPorts
from .matching import Laid, match_cables
from .measured import Measured, Socket
from .plan import CablingPlan
from .resolving import Wanted
from .scope import PlanScope


def audit_cabling(
    plan: CablingPlan,
    members: Sequence[Member],
    hosts: Collection[str],
    variables: Variables,
    state: State,
    notes: RunNotes,
) -> list[Objection]:
    """``notes`` tell which scans this run made. A remark on the plan itself is a note with no hosts."""
    if not plan.files:
        return []
    fleet, measured = FleetPorts(members, state), Measured()
    add_infiniband(measured, fleet, variables.infiniband_files, state, notes)
    add_lldp(measured, fleet, variables.lldp_files, state)
    scope = PlanScope(plan, measured, fleet, set(hosts))
    return [*_Audit(scope, measured, fleet).objections(), *scope.unplanned_hosts(), *scope.remarks()]


class _Audit:
    def __init__(self, scope: PlanScope, measured: Measured, fleet: FleetPorts) -> None:
        self._scope, self._measured, self._fleet = scope, measured, fleet
        self._defects = Defects(measured, fleet, scope.reach)
        self._doubts: list[Doubt] = []

    def objections(self) -> list[Objection]:
        found = match_cables(list(self._one_to_a_port()), self._measured)
        for laid in found.right:
            self._is_doubted(laid.wanted, why_vague(laid.wanted, self._measured))
        misplaced = (laid for laid in found.misplaced if not self._is_doubted(laid.wanted, self._why_unsure(laid)))
        absent = filter(self._scope.is_on_the_fabric, found.absent)
        missing = (cable for cable in absent if not self._is_doubted(cable, self._why_unseen(cable)))
        defects = [
            *self._defects.swaps(found.swapped),
            *map(self._defects.misplaced, misplaced),
            *map(self._defects.missing, missing),
            *(self._defects.extra(near, far) for near, far in found.unplanned if self._scope.is_extra(near, far)),
        ]
        ours = sorted((each for each in defects if each.hosts), key=lambda each: natural_key(each.message))
        return [*ours, *incomplete(self._doubts)]

    def _is_doubted(self, cable: Wanted, reason: Reason | None) -> bool:
        """Keeps the doubt, if there is one."""
        if reason and (hosts := self._scope.reach.hosts_of(cable.near.box, cable.far.box)):
            self._doubts.append(Doubt(reason, hosts, cable.where))
        return reason is not None

    def _why_unsure(self, laid: Laid) -> Reason | None:
        if self._scope.is_dead_end(laid.wanted):
            return _dead_end(laid.wanted)
        for seat, found in ((laid.wanted.far, laid.far), (laid.wanted.near, laid.near)):
            # Unless the plan knows the switch that was found by another name, it may be the one that is meant.
            if not seat.box.is_known and found.box not in self._scope.reach.planned:
                return why_unknown(seat.box, self._measured, found)
        return why_unnamed(laid)

    def _why_unseen(self, cable: Wanted) -> Reason | None:
        if self._scope.is_dead_end(cable):
            return _dead_end(cable)
        return why_unmeasured(cable, self._measured, self._fleet)

    def _one_to_a_port(self) -> Iterator[Wanted]:
        """Only now is it known that two names, such as ib0 and mlx5_0, are of one port."""
        users: dict[Socket, Wanted] = {}
        for cable in self._scope.wanted:
            seats = [seat for seat in (cable.near, cable.far) if seat.is_exact and len(seat.sockets) == 1]
            sockets = [seat.sockets[0] for seat in seats if seat.planned.is_exact]
            if twice := next((socket for socket in sockets if socket in users), None):
                first = users[twice]
                if {first.near.sockets, first.far.sockets} != {cable.near.sockets, cable.far.sockets}:
                    text = "the plan has another cable for {names} ({found})"
                    self._is_doubted(cable, Reason(text, str(twice), cited([first.where])))
            else:
                users.update(dict.fromkeys(sockets, cable))
                yield cable


def _dead_end(cable: Wanted) -> Reason:
    text = "the plan leads into {names}, and no further. Add the cables beyond the patch panel"
    return Reason(text, cable.far.box.name)
