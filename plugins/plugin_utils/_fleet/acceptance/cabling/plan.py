"""Reads what the cabling should be, from cabling sheets and from NetBox's export of its cables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.ordering import grouped
from ...inputs.files import read_input
from ...inputs.hostlist import Allowance
from ...inputs.variables import Variables
from ...topology.sources.formats.cabling_sheet import MAX_CABLES, find_header, rows_below
from ..hardware_ids import netaddr
from .panels import is_panel, through_panels
from .plan_columns import plan_columns
from .plan_rows import cables_of
from .planned import PlannedCable, PlannedEnd
from .port_names import port_name


class CablingPlan(NamedTuple):
    files: tuple[str, ...] = ()
    cables: Sequence[PlannedCable] = ()
    dead_ends: Sequence[PlannedCable] = ()  # from a device to a patch panel, and no further
    passed_over: Sequence[str] = ()  # the places of lines that have no network cable


def read_plan(variables: Variables) -> CablingPlan:
    """Without files the plan is empty, and the audit has nothing to say."""
    files = tuple(dict.fromkeys(variables.cabling_plan_files))
    if files:
        netaddr()  # its absence is told before anything runs
    allowance, passed_over = Allowance(MAX_CABLES, "hosts and cables"), list[str]()
    traced = through_panels(list(_once_each(_read_sheet(path, allowance, passed_over) for path in files)))
    _refuse_a_port_used_twice([*traced.cables, *traced.dead_ends])
    return CablingPlan(files, traced.cables, traced.dead_ends, passed_over)


def _read_sheet(path: str, allowance: Allowance, passed_over: list[str]) -> list[PlannedCable]:
    text = read_input(path)
    try:
        delimiter, header, known = find_header(text, path)
    except RackwiseError:
        _refuse_netbox_without_devices(text, path)
        raise
    rows = list(rows_below(header, text, delimiter, path, allowance, passed_over))
    columns = plan_columns(header.cells, known, rows)
    cables = [cable for row in rows for cable in cables_of(row, columns)]
    if not cables:
        raise RackwiseError(
            f"{path}: there is no network cable below the headings in line {header.line}. "
            "A plan names both ends of each, as under 'host' and 'leaf', or under 'from' and 'to'"
        )
    passed_over += {row.where for row in rows} - {cable.where for cable in cables}
    if columns.lists_cables:
        return cables
    return [same[0] for same in grouped(cables, lambda cable: cable.ends).values()]  # rows repeat the tiers above


def _refuse_netbox_without_devices(text: str, path: str) -> None:
    for number, line in enumerate(text.casefold().split("\n"), 1):
        if "termination a" in line and not ("device a" in line and "device b" in line):
            raise RackwiseError(
                f"{path}, line {number}: this export of NetBox's cables names ports, but not their devices. "
                "Export 'All Data', or add the columns 'Device A' and 'Device B' to the current view"
            ) from None


def _spelt_alike(end: PlannedEnd) -> tuple[object, ...]:
    return (tuple(device.casefold() for device in end.devices), tuple(map(port_name, end.ports)), end.kind)


def _once_each(sheets: Iterable[Sequence[PlannedCable]]) -> Iterator[PlannedCable]:
    """A plan may list a cable from both of its ends, or in two files. Rows without ports are a cable each."""
    given: Counter[frozenset[object]] = Counter()
    for cables in sheets:
        listed: Counter[tuple[object, ...]] = Counter()
        for cable in cables:
            ends = tuple(map(_spelt_alike, cable.ends))
            is_one = any(end.is_exact for end in cable.ends) and not _has_choices(cable)
            listed[ends] = 1 if is_one else listed[ends] + 1
            if listed[ends] > given[frozenset(ends)]:
                given[frozenset(ends)] += 1
                yield cable


def _has_choices(cable: PlannedCable) -> bool:
    return any(end.ports and not end.is_exact for end in cable.ends)


def _refuse_a_port_used_twice(cables: Iterable[PlannedCable]) -> None:
    users: dict[tuple[str, object], PlannedCable] = {}
    for cable in cables:
        for end in (end for end in cable.ends if len(end.devices) == 1 and not (end.has_others_ports or is_panel(end))):
            for port in end.ports:
                key = end.devices[0].casefold(), port_name(port)
                # The links of one NetBox cable share its ports.
                if key in users and (users[key].where != cable.where or not _has_choices(cable)):
                    raise RackwiseError(
                        f"{cable.where}: {end._replace(ports=(port,))} already has a cable, in {users[key].where}"
                    )
                users[key] = cable
