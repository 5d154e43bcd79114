"""The variables of the report."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from functools import partial

from ....module_utils._node.base.parsing import attempt
from ....module_utils._node.base.values import as_int, as_name, as_pattern, refuse, spelling
from ..inputs.hostlist import as_hostlist
from ..inputs.times import now
from ..inputs.variables import Variables
from ..labels.topology_labels import Schemes, read_label_schemes
from ..slurm.site.topologies import read_topologies
from .insight.incidents import Thresholds, as_min_hosts, as_share

DEFAULT_STALE_HOURS = 24
_as_span = partial(as_int, least=1, most=100_000)


@dataclass(frozen=True)
class ReportSettings:
    name: str  # of the files, without their endings
    fleet: str  # an inventory pattern
    label_schemes: Schemes
    layouts: tuple[str, ...]
    hostlist: str | None
    hosts: frozenset[str] | None
    since: datetime | None  # None for all the history that is kept
    stale_after: timedelta
    thresholds: Thresholds
    outage_window: timedelta  # hosts that fell silent this close together may share a cause


def read_report_settings(variables: Variables) -> ReportSettings:
    defaults, fleet = Thresholds(), variables.get("fleet_hosts", as_pattern, "all")
    hosts = variables.get("report_hosts", _as_hosts, None)
    return ReportSettings(
        name=variables.get("report_name", _as_file_name, "report"),
        fleet=fleet,
        label_schemes=read_label_schemes(variables),
        layouts=tuple(read_topologies(variables, fleet).named),
        hostlist=variables.get("report_hosts", as_pattern, None) if hosts else None,
        hosts=hosts,
        since=variables.get("report_since", _as_since, None),
        stale_after=timedelta(hours=variables.get("report_stale_hours", _as_span, DEFAULT_STALE_HOURS)),
        thresholds=Thresholds(
            variables.get("incident_share", as_share, defaults.share),
            variables.get("incident_min_hosts", as_min_hosts, defaults.min_hosts),
        ),
        outage_window=timedelta(minutes=variables.get("incident_window_minutes", _as_span, 60)),
    )


def _as_hosts(value: object, where: str) -> frozenset[str] | None:
    """A survey's field that was left empty means the whole fleet."""
    return None if value == "" else as_hostlist(value, where) or None


def _as_file_name(value: object, where: str) -> str:
    """The prefix keeps it from replacing another file of the state folder."""
    name = as_name(value, where)
    if not re.fullmatch(r"report[A-Za-z0-9._-]{0,100}", name):
        raise refuse(value, where, "a name of letters, digits and '._-' that starts with 'report'")
    return name


def _as_since(value: object, where: str) -> datetime | None:
    if value == "":
        return None
    if days := re.fullmatch(r"([0-9]{1,5})d", spelling(value)):
        return now() - timedelta(days=int(days[1]))
    time = attempt(datetime.fromisoformat, spelling(value).replace("Z", "+00:00"))
    if time is None:
        raise refuse(value, where, "a date such as 2030-01-31, a time, or days ago such as 7d")
    return time if time.tzinfo else time.replace(tzinfo=timezone.utc)
