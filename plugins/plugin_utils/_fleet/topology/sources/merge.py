"""Joins the sources' findings, field by field. The first source that knows a field gives it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...inputs.hostlist import abridge
from ...model.placement import Located, Placement
from ...model.source_answer import SourceAnswer


def merge(
    hosts: Iterable[str], findings: Mapping[str, SourceAnswer], last: Mapping[str, Located]
) -> dict[str, Located]:
    """``findings`` are in order of precedence, and ``last`` is the result of the run before."""
    return {host: _locate(host, findings, last.get(host)) for host in hosts}


def _locate(host: str, findings: Mapping[str, SourceAnswer], last: Located | None) -> Located:
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for source, finding in findings.items():
        said = finding.placements.get(host)
        if said is None and last and host in finding.undecided:
            said = _said_by(source, last)
        for field, value in said._asdict().items() if said else ():
            # A sub-domain is part of its source's domain, and means nothing in another.
            is_stray = field == "sub_domain" and said and said.domain not in (None, values.get("domain"))
            if value and field not in values and not is_stray:
                values[field], sources[field] = value, source
    if "domain" in values and "rack" in values and "sub_domain" not in values:
        values["sub_domain"], sources["sub_domain"] = f"{values['domain']}.{values['rack']}", "rack"
    return Located(Placement(**values), sources)


def said_by(source: str, last: Mapping[str, Located]) -> dict[str, Placement]:
    return {host: _said_by(source, each) for host, each in last.items() if source in each.sources.values()}


def _said_by(source: str, last: Located) -> Placement:
    return Placement(**{field: getattr(last.placement, field) for field, by in last.sources.items() if by == source})


def conflicts(findings: Mapping[str, SourceAnswer], located: Mapping[str, Located]) -> Iterator[str]:
    """One message for each source and field that was overruled. Another name for the same group is no conflict."""
    for source, finding in findings.items():
        for index, field in enumerate(Placement._fields):
            said = {
                host: place[index] for host, place in finding.placements.items() if place[index] and host in located
            }
            chosen = {host: located[host].placement[index] for host in said}
            overruled = [host for host in said if chosen[host] != said[host]]
            if not overruled:
                continue
            names, groups = defaultdict(set), defaultdict(set)
            for host, value in said.items():
                names[value].add(chosen[host])
                groups[chosen[host]].add(value)
            hosts = [host for host in overruled if len(names[said[host]]) > 1 or len(groups[chosen[host]]) > 1]
            if hosts:
                winners = " and ".join(sorted({located[host].sources.get(field, "another domain") for host in hosts}))
                yield f"the source {source} disagrees with {winners}, which wins, on the {field} of {abridge(hosts)}"
