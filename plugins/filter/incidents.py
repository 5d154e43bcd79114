"""The filter that groups faults by their likely cause. It is documented in incidents.yml."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import cast, get_args

from ..module_utils._node.base.values import as_choice, as_int, as_mapping, as_name
from ..module_utils._node.model.verdict import Status
from ..plugin_utils._ansible.filter import as_filter
from ..plugin_utils._fleet.inputs.syntaxes import as_share
from ..plugin_utils._fleet.model.placement import Placement, Placements, read_placements
from ..plugin_utils._fleet.report.insight.incidents import Incident, Thresholds, find_incidents

_DEFAULTS = Thresholds()


@as_filter
def incidents(
    verdicts: object, placements: object, share: object = _DEFAULTS.share, min_hosts: object = _DEFAULTS.min_hosts
) -> list[dict[str, object]]:
    places = read_placements(placements)
    thresholds = Thresholds(as_share(share, "share"), as_int(min_hosts, "min_hosts", least=2))
    return [_plain(incident, places) for incident in find_incidents(_statuses(verdicts), places, thresholds)]


def _statuses(verdicts: object) -> dict[str, dict[str, Status]]:
    statuses: dict[str, dict[str, Status]] = defaultdict(dict)
    choices = get_args(Status)
    for key, checks in as_mapping(verdicts, "the input").items():
        host = as_name(key, "a host name")
        for check, verdict in as_mapping({} if checks is None else checks, host).items():
            where = f"{host}.{check}"
            status = as_choice(as_mapping(verdict, where).get("status"), f"{where}.status", choices)
            statuses[as_name(check, where)][host] = cast("Status", status)
    return statuses


def _plain(incident: Incident, placements: Placements) -> dict[str, object]:
    plain = {**incident._asdict(), "hosts": list(incident.hosts), "exposed": list(incident.exposed)}
    domain = placements.get(incident.name, Placement()).domain if incident.scope == "host" else None
    return {**plain, "domain": domain} if domain else plain


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"incidents": incidents}
