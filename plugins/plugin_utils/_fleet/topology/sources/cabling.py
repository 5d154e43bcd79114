"""Places from cabling sheets."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.files import read_input
from ...inputs.hostlist import abridge
from ...model.host_index import HostIndex
from ...model.placeholders import is_bare_placeholder
from ...model.placement import Placement
from ...model.source_answer import SourceAnswer
from .claims import PlaceClaim, join_claims
from .formats.cabling_sheet import Cable, HostRow, Sheets
from .survey import Survey
from .wiring import Wiring, is_host_port, is_management, name_series


def find(paths: tuple[str, ...], survey: Survey) -> SourceAnswer:
    sheets = Sheets()
    for path in paths:
        sheets.read(read_input(path), path)
    unnamed = _drop_placeholders(sheets, survey.index)
    rows = [row for row in sheets.host_rows if not (is_management(row.port, row.network) or _is_storage(row.network))]
    switches = _switches_of(rows)
    wiring, is_a_tree = Wiring(), not sheets.cables
    claims = list(_wire_cables(sheets.cables, switches, survey, wiring))

    for row in rows:
        tiers = list(row.switches.values())
        for lower, upper in itertools.pairwise(tiers):
            wiring.links.update(itertools.product(lower, upper))
        for name, switch in itertools.product(row.hosts, tiers[0] if tiers else ()):
            if name.casefold() in switches and not survey.index.by_name(name):  # an uplink, listed among the hosts
                wiring.link(switches[name.casefold()], switch)
                is_a_tree = False
            else:
                wiring.attach(survey.index.by_name(name) or name, switch, row.port)
    for row in sheets.host_rows:
        claims += [
            PlaceClaim((name,), row.placement, row.where) for name in row.hosts if name.casefold() not in switches
        ]

    if is_a_tree and len(dict(wiring.plugs)) == len(wiring.plugs) and len(dict(wiring.links)) == len(wiring.links):
        found = join_claims([*claims, *_as_written(wiring)], survey.index, "cabling")
        found = replace(found, wiring=wiring.plugged(survey, found.placements, rails={}))
    else:
        found = wiring.finding(survey, "cabling", claims)
    note = f"These names in the cabling sheets could be any device's, and are passed over: {abridge(unnamed)}."
    notes = (*_hostless_notes(rows), *_stray_notes(sheets.stray_lines), *([note] if unnamed else []))
    return replace(found, notes=(*found.notes, *notes))


def _drop_placeholders(sheets: Sheets, index: HostIndex) -> set[str]:
    """Gives their names. A sheet knows a device by its name alone, so a row ends where it comes to a placeholder."""
    names = {end.device for cable in sheets.cables for end in cable.ends}
    names.update(name for row in sheets.host_rows for names in (row.hosts, *row.switches.values()) for name in names)
    unnamed = {name for name in names if is_bare_placeholder(name) and not index.by_name(name)}

    def named(row: HostRow) -> HostRow:
        tiers = ((rank, [name for name in names if name not in unnamed]) for rank, names in row.switches.items())
        switches = dict(itertools.takewhile(lambda tier: tier[1], tiers))
        return row._replace(hosts=[name for name in row.hosts if name not in unnamed], switches=switches)

    if unnamed:
        sheets.host_rows = list(map(named, sheets.host_rows))
        sheets.cables = [cable for cable in sheets.cables if unnamed.isdisjoint(end.device for end in cable.ends)]
    return unnamed


def _switches_of(rows: Sequence[HostRow]) -> dict[str, str]:
    """By their names in lower case. Each keeps to one tier, which also rules out cycles."""
    seen: dict[str, tuple[int, str]] = {}
    for row in rows:
        for rank, names in row.switches.items():
            for name in names:
                first_rank, where = seen.setdefault(name, (rank, row.where))
                if rank != first_rank:
                    raise RackwiseError(f"{row.where}: switch {name} is also in another tier, in {where}")
    return {name.casefold(): name for name in seen}


def _as_written(wiring: Wiring) -> Iterator[PlaceClaim]:
    """A sheet that already is a tree has nothing to fold, and keeps its own names and tiers."""
    parents = dict(wiring.links)
    for host, switch in wiring.plugs:
        fabric = [switch]
        while fabric[-1] in parents:
            fabric.append(parents[fabric[-1]])
        yield PlaceClaim((host,), Placement(tuple(fabric)), "cabling")


def _wire_cables(
    cables: Sequence[Cable], switches: dict[str, str], survey: Survey, wiring: Wiring
) -> Iterator[PlaceClaim]:
    """Add the cables, and give what their rows say of the hosts' places."""
    known = {end.device for cable in cables for end in cable.ends if survey.index.by_name(end.device)}
    ends = [end for cable in cables if not _is_off_the_fabric(cable, known) for end in cable.ends]
    # A server that the inventory lacks must not pass for a spine. Its name or its port gives it away.
    series = set(map(name_series, known))
    servers = {end.device for end in ends if name_series(end.device) in series or is_host_port(end.port)}
    leaves = {end.device for cable in cables if any(end.device in known for end in cable.ends) for end in cable.ends}
    hosts = known | {name for name in servers - leaves if name.casefold() not in switches}

    for cable in cables:
        near, far = sorted(cable.ends, key=lambda end: end.device not in hosts)
        if near.device in hosts:
            yield PlaceClaim((near.device,), near.placement, cable.where)
        if far.device in hosts or _is_off_the_fabric(cable, known):
            continue
        if near.device in hosts:
            wiring.attach(near.device, far.device, near.port)
        else:
            wiring.link(near.device, far.device)


def _is_off_the_fabric(cable: Cable, hosts: Set[str]) -> bool:
    """A host may be called mgmt1, and still be on the fabric."""
    devices = (end.device for end in cable.ends if end.device not in hosts)
    return _is_storage(cable.network) or is_management(cable.network, *(end.port for end in cable.ends), *devices)


def _is_storage(network: str) -> bool:
    return "stor" in network.casefold() and "compute" not in network.casefold()


def _stray_notes(lines: Sequence[str]) -> tuple[str, ...]:
    return (f"Lines that are no rows of the table are passed over: {len(lines)}, from {lines[0]}.",) if lines else ()


def _hostless_notes(rows: Sequence[HostRow]) -> tuple[str, ...]:
    """Merged cells are saved as blanks. A row that links two tiers needs no host."""
    idle = [row.where for row in rows if not row.hosts and len(row.switches) == 1]
    return (f"Rows with a switch and no host are passed over: {len(idle)}, from {idle[0]}.",) if idle else ()
