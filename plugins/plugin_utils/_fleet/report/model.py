"""Everything that a report says. The page, the JSON and the sheets are made from this alone."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from ....module_utils._node.model.facts.topology import Affinity
from ....module_utils._node.model.verdict import Action, Verdict
from ..inputs.times import is_ahead
from ..model.layout import BlockLayout
from ..model.placement import Placement
from ..state.health import HealthRecord
from .insight.changes import HardwareChange
from .insight.hardware import Hardware
from .insight.incidents import Incident
from .insight.outliers import Outlier
from .insight.versions import ClassVersions

# From the most pressing. Unseen: no record at all. Unchecked: facts, but no verdicts. Stale: old verdicts, no fault.
Health = Literal["fault", "unreachable", "unseen", "stale", "unchecked", "unknown", "warn", "healthy"]
UNREACHABLE = "Unreachable"  # stands as the check of an incident of hosts that give no answer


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


class Problem(NamedTuple):
    """An incident, with what a person needs in order to act on it."""

    incident: Incident
    message: str  # the commonest among its hosts
    action: Action
    is_enforced: bool
    since: datetime | None
    domains: tuple[tuple[str, int, int], ...] = ()  # those it leaves short: name, hosts in service, all hosts
    leaves: tuple[str, ...] = ()  # the switches that its faulty ports are cabled to, where that is known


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
