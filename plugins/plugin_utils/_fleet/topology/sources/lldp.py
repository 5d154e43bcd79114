"""Switches from LLDP. Hosts hear their leaves, and the switches' own tables show the tiers above."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace

from .....module_utils._node.model.lldp_formats import Neighbour
from ...inputs.declaring import PREFIX
from ...inputs.files import read_input
from ...inputs.hostlist import abridge
from ...model.host_index import HostIndex, HostNames
from ...model.placeholders import is_placeholder
from ...model.source_answer import SourceAnswer
from ...state.folder import DamagedFileError
from ...state.lldp import LldpRecord, load_lldp
from .formats.lldp_tables import Table, parse_tables
from .lldp_chassis import ChassisIds, is_void
from .lldp_links import host_links, is_slow, switch_links
from .outages import with_lost_tiers
from .survey import Survey
from .wiring import Wiring, is_host_port, is_management


def find(paths: tuple[str, ...], survey: Survey) -> SourceAnswer:
    heard_by, damaged = _load_records(survey)
    if not (paths or heard_by or damaged):
        return SourceAnswer()
    tables, interfaces = [], {member.name: member.lldp_interfaces for member in survey.members}
    for table in (table for path in paths for table in parse_tables(read_input(path), path)):
        if host := survey.index.by_own_name(table.owner):
            if table.neighbours and not (host in heard_by and heard_by[host].neighbours):
                heard_by[host] = LldpRecord(tuple(table.neighbours), interfaces[host])
        elif not is_management(table.owner):
            tables.append(table)

    ids = ChassisIds(_all_links(heard_by, tables))
    heard_by = {
        host: replace(each, neighbours=tuple(ids.settled(host, each.neighbours))) for host, each in heard_by.items()
    }
    tables = [_settled(table, number, ids) for number, table in enumerate(tables, 1)]
    wiring = Wiring(_switch_names(_all_links(heard_by, tables)))
    management = _wire_hosts(heard_by, survey.index, wiring)
    adrift = _wire_switches(tables, management, survey.index, wiring)
    found = wiring.finding(survey, "lldp")
    lost = heard_by.keys() - found.placements.keys()
    found = replace(found, undecided=lost | damaged)
    if tables:  # without them no upper tier is to be expected
        found = with_lost_tiers(found, survey)

    notes = {
        f"LLDP shows no leaf, so check the links and {PREFIX}lldp_interfaces, for": lost,
        "The stored LLDP neighbours are damaged, until the next discovery, for": damaged,
        "These LLDP tables join no known switch, so check their names:": adrift,
        "LLDP shows several devices under each of these names, and they are kept apart:": ids.namesakes,
    }
    said = tuple(f"{note} {abridge(names)}." for note, names in notes.items() if names)
    return replace(found, notes=(*found.notes, *said))


def _load_records(survey: Survey) -> tuple[dict[str, LldpRecord], set[str]]:
    heard_by, damaged = {}, set()
    for member in survey.members:
        try:
            if record := load_lldp(survey.state, member.name):
                heard_by[member.name] = record
        except DamagedFileError:
            damaged.add(member.name)
    return heard_by, damaged


def _all_links(heard_by: Mapping[str, LldpRecord], tables: Iterable[Table]) -> Iterator[Neighbour]:
    yield from (link for record in heard_by.values() for link in record.neighbours)
    yield from (link for table in tables for link in table.neighbours)


def _settled(table: Table, number: int, ids: ChassisIds) -> Table:
    """A table that has only a placeholder to say whose it is belongs to a switch of its own."""
    chassis_id = "" if is_void(table.chassis_id) else ids.of(table.chassis_id)
    if not chassis_id and is_placeholder(table.owner):
        chassis_id = f"{table.owner}-{number}"
    return Table(table.owner, ids.settled(chassis_id or table.owner, table.neighbours), chassis_id)


def _switch_names(links: Iterable[Neighbour]) -> dict[str, str]:
    """By chassis id. The latest name is unknown, so a renamed switch takes the first in order."""
    names: dict[str, str] = {}
    for chassis_id, name in sorted({(link.chassis_id, link.name or "") for link in links}):
        names[chassis_id] = names.get(chassis_id) or name
    return {chassis_id: name or _name_by_id(chassis_id) for chassis_id, name in names.items()}


def _name_by_id(chassis_id: str) -> str:
    return f"lldp-{chassis_id.replace(':', '')}"


def _wire_hosts(heard_by: Mapping[str, LldpRecord], index: HostIndex, wiring: Wiring) -> set[str]:
    """Give the management switches. One host that has better links shows them up for those that have none."""
    links = {host: host_links(record, index) for host, record in heard_by.items()}
    leaves = {link.chassis_id for chosen, __ in links.values() for link in chosen if not is_slow(link)}
    management = {link.chassis_id for __, slow in links.values() for link in slow} - leaves
    for host, (chosen, __) in links.items():
        for link in chosen:
            if heard_by[host].interfaces or link.chassis_id not in management:
                wiring.attach(host, link.chassis_id, link.interface)
    return management


def _wire_switches(tables: Sequence[Table], management: Set[str], index: HostIndex, wiring: Wiring) -> set[str]:
    """Give the owners of tables that join nothing. A host's own report counts for more than a saved table."""
    by_name = HostIndex(HostNames(chassis_id, (name,)) for chassis_id, name in wiring.names.items())
    owners = [table.chassis_id or by_name.by_name(table.owner) or table.owner for table in tables]
    reporting, switches = {host for host, __ in wiring.plugs}, {switch for __, switch in wiring.plugs}.union(owners)
    adrift = set()
    for owner, table in zip(owners, tables, strict=True):
        is_joined = owner in wiring.names
        wiring.names.setdefault(owner, table.owner)
        for link in switch_links(table.neighbours) if owner not in management else ():
            if host := index.by_own_name(link.name or ""):
                if host not in reporting:
                    is_joined = True
                    wiring.attach(host, owner, link.port)
            elif link.chassis_id in management or is_management(link.name):
                continue
            elif link.chassis_id in switches or not is_host_port(link.port):
                is_joined |= link.chassis_id in switches
                wiring.link(owner, link.chassis_id)
            else:
                name = wiring.names[link.chassis_id]
                wiring.attach(_name_by_id(link.chassis_id) if is_placeholder(name) else name, owner)
        if table.neighbours and not is_joined:
            adrift.add(table.owner)
    return adrift
