"""Everything that a report says. The page, the JSON and the sheets are made from this alone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal, NamedTuple

from ....module_utils._node.model.facts.topology import Affinity
from ....module_utils._node.model.verdict import Action, Entity, Verdict
from ..inputs.times import is_ahead
from ..model.layout import BlockLayout, Unit
from ..model.placement import Placement
from ..model.plugs import Plug
from ..state.health import HealthRecord
from .insight.changes import HardwareChange
from .insight.hardware import Hardware
from .insight.incidents import Incident
from .insight.outliers import Outlier
from .insight.versions import ClassVersions

# From the most pressing. Unseen: no record at all. Unchecked: facts, but no verdicts. Stale: old verdicts, no fault.
Health = Literal["fault", "unreachable", "unseen", "stale", "unchecked", "unknown", "warn", "healthy"]
UNREACHABLE = "Unreachable"  # stands as the check of an incident of hosts that give no answer

_STATE_OF: dict[str, Health] = {"fault": "fault", "unknown": "unknown", "warn": "warn"}  # by a verdict's status


@dataclass(frozen=True)
class HostView:
    name: str
    health: Health
    placement: Placement
    seen: datetime | None = None  # when its facts were gathered
    checked: datetime | None = None  # when its verdicts were
    silent_since: datetime | None = None
    is_stale: bool = False  # whatever its health
    provider_id: str | None = None
    hardware: Hardware | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    checks: Mapping[str, Verdict] = field(default_factory=dict)
    affinity: Mapping[str, Mapping[str, Affinity | None]] = field(default_factory=dict)  # GPU to NIC, by address
    error: str | None = None  # a silent host's own. It is up, and can't be examined
    address: str | None = None  # the inventory's ansible_host
    plugs: tuple[Plug, ...] = ()

    @cached_property
    def other_states(self) -> tuple[Health, ...]:
        """Those that fit it too, but are less pressing than its health."""
        states = {_STATE_OF[each.status] for each in self.checks.values() if each.status in _STATE_OF}
        if self.silent_since:
            states.add("unreachable")
        if self.is_stale:
            states.add("stale")
        return tuple(sorted(states - {self.health}))


class HostFinding(NamedTuple):
    """What one check says of one host."""

    host: str
    message: str
    action: Action
    devices: tuple[Entity, ...] = ()
    is_enforced: bool = False
    since: datetime | None = None
    leaves: tuple[str, ...] = ()  # those that its faulty ports are cabled to


class Problem(NamedTuple):
    """An incident, with what a person needs in order to act on it."""

    incident: Incident
    message: str  # what is true of all its hosts
    action: Action  # the most drastic that any of them needs
    is_enforced: bool
    since: datetime | None
    domains: tuple[tuple[str, int, int], ...] = ()  # those it leaves short: name, hosts in service, all hosts
    leaves: tuple[str, ...] = ()  # the switches that its faulty ports are cabled to, where that is known
    findings: tuple[HostFinding, ...] = ()  # each host's own
    switches: tuple[str, ...] = ()  # the real leaves that are blamed. The incident's name may be a group's
    is_leaf_group: bool = False  # the wiring shows that the incident's name stands for several leaves
    unchecked: Mapping[str, int] = {}  # by short domain, the hosts that have no recent verdicts


@dataclass(frozen=True)
class FleetReport:
    generated: datetime
    changes_since: datetime
    hosts: tuple[HostView, ...]  # in natural order
    problems: tuple[Problem, ...] = ()  # the widest first. Narrowed, they still name all their hosts
    outliers: tuple[Outlier, ...] = ()
    changes: tuple[HardwareChange, ...] = ()  # the latest first
    layouts: Mapping[str, BlockLayout] = field(default_factory=dict)
    slurm_names: Mapping[str, str] = field(default_factory=dict)  # a layout's name for a host, to the inventory's
    narrowed_to: str | None = None  # the hostlist
    fleet_size: int = 0
    orphans: tuple[str, ...] = ()  # hosts that have a record and have left the inventory
    notes: tuple[str, ...] = ()  # such as records that are damaged
    versions: tuple[ClassVersions, ...] = ()
    racks: Mapping[Unit, tuple[str, ...]] = field(default_factory=dict)  # where placeholders' units last stood

    def in_slurm(self, hosts: Iterable[str]) -> list[str]:
        return [self._slurm_name_of.get(host, host) for host in hosts]

    @cached_property
    def _slurm_name_of(self) -> dict[str, str]:
        return {host: name for name, host in self.slurm_names.items()}


def is_stale(seen: datetime | None, record: HealthRecord | None, stale_before: datetime) -> bool:
    """Verdicts age by themselves: fresh facts say nothing of health."""
    last = record.seen if record else seen
    return last is not None and (last < stale_before or is_ahead(last))


def health_of(
    seen: datetime | None, record: HealthRecord | None, silent_since: datetime | None, stale_before: datetime
) -> Health:
    if seen is None and record is None:
        return "unseen"
    if silent_since:
        return "unreachable"
    statuses = {verdict.status for verdict in record.checks.values()} if record else set()
    if "fault" in statuses:
        return "fault"
    if is_stale(seen, record, stale_before):
        return "stale"
    if not statuses:
        return "unchecked"
    return "unknown" if "unknown" in statuses else "warn" if "warn" in statuses else "healthy"
