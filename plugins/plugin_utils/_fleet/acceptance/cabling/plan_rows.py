"""From one row of a plan to its cables."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from .....module_utils._node.base.errors import RackwiseError, errors_at
from ...topology.sources.formats.cabling_sheet import Cells
from .plan_columns import DeviceColumn, PlanColumns
from .planned import PlannedCable, PlannedEnd

_GONE = re.compile(r"decom|removed|retired|deprecated", re.IGNORECASE)
_NO_DATA_TYPE = re.compile(r"power|usb|console|serial", re.IGNORECASE)
_NO_DATA_PORT = re.compile(
    r"(psu|ps|pem|pwr|con|com|usb|aux)[ _-]?([0-9/]*|[ab])$|.*(power|outlet|inlet|console|serial|tty)", re.IGNORECASE
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
# What a spreadsheet makes of 1/17 and of 1/17/2.
_DATE = re.compile(
    rf"[0-9]+[- .]+{_MONTH}([- ][0-9]+)?|{_MONTH}[- ][0-9]+"
    r"|([0-9]+[/.]){2}(19|20)[0-9]{2}|[0-9]{4}(-[0-9]{2}){2}.*",
    re.IGNORECASE,
)
_LABEL = re.compile(r" \([^()]*\)")  # NetBox adds a port's label and a device's asset tag
_BETWEEN_DEVICES = r",|(?<!\bMF[0-9]);"  # a managed InfiniBand switch is MF0;name:model/U1
_WHOLE_NUMBER = re.compile(r"([0-9]+)\.0+")


def cables_of(row: Cells, columns: PlanColumns) -> Iterator[PlannedCable]:
    if _GONE.match(row.text(columns.status)) or _NO_DATA_TYPE.match(row.cells.get(columns.cable_type, "")):
        return
    pairs = _listed_cables(row, columns) if columns.lists_cables else _cables_between_tiers(row, columns)
    yield from (PlannedCable(ends, row.where, row.text(columns.network)) for ends in pairs)


def _listed_cables(row: Cells, columns: PlanColumns) -> Iterator[tuple[PlannedEnd, PlannedEnd]]:
    if columns.is_netbox_export:
        row = row._replace(cells={position: _LABEL.sub("", cell) for position, cell in row.cells.items()})
    one, other = (
        PlannedEnd(
            tuple(row.names(end.position, _BETWEEN_DEVICES)),
            _ports(row, end.ports + end.uplink_ports),
            kind=row.text(end.kind),
        )
        for (end,) in columns.tiers
    )
    if any(map(_carries_no_data, (one, other))):
        return
    if one.devices and other.devices:
        yield from _in_no_order(one, other) if columns.is_netbox_export else _in_order(one, other, row)
    elif not (columns.is_netbox_export or one.kind or other.kind):  # a circuit and a power feed have no device
        _refuse_half_a_cable(one, other, row)


def _carries_no_data(end: PlannedEnd) -> bool:
    return bool(_NO_DATA_TYPE.search(end.kind)) or any(map(_NO_DATA_PORT.match, end.ports))


def _cables_between_tiers(row: Cells, columns: PlanColumns) -> Iterator[tuple[PlannedEnd, PlannedEnd]]:
    def end_of(column: DeviceColumn, ports: Sequence[int]) -> PlannedEnd:
        is_host = columns.has_hosts and column is columns.tiers[0][0]
        names = row.hostlist(column.position) if is_host else row.names(column.position, _BETWEEN_DEVICES)
        return PlannedEnd(tuple(names), _ports(row, ports), is_host=is_host)

    has_lower_cable = False
    for lower, upper in itertools.pairwise(columns.tiers):
        # A switch's port is that of the cable from below, if the row has one.
        below = [end_of(each, each.uplink_ports or ([] if has_lower_cable else each.ports)) for each in lower]
        above = [end_of(each, each.ports) for each in upper]
        has_lower_cable = any(end.devices for end in below)
        for column, near in zip(lower, below, strict=True):
            if near.is_host and (rails := _ports_by_rail(row, column, len(above))):
                pairs = [(near._replace(ports=ports), far) for ports, far in zip(rails, above, strict=True)]
            elif len(above) > 1 and len(near.ports) == len(above):  # a column for each rail, and a port for each
                pairs = [(near._replace(ports=(port,)), far) for port, far in zip(near.ports, above, strict=True)]
            else:
                pairs = [(near, far) for far in above]
            for one, other in pairs:
                if one.devices and other.devices:
                    yield from _in_order(one, other, row)
                elif (one.is_host and not one.devices and other.devices) or (other.ports and not other.devices):
                    _refuse_half_a_cable(one, other, row)


def _ports_by_rail(row: Cells, host: DeviceColumn, rails: int) -> list[tuple[str, ...]]:
    """Where each rail has a column for the host's adapter, beside the one for its leaf."""
    ports = [_ports(row, [position]) for position in host.ports]
    are_adapters = all(len(each) <= 1 and not "".join(each).isdigit() for each in ports)
    return ports if len(ports) == rails > 1 and are_adapters else []


def _refuse_half_a_cable(one: PlannedEnd, other: PlannedEnd, row: Cells) -> None:
    """A port with nothing at its other end is a spare one."""
    for end in (one, other):
        if end.ports and not end.devices:
            raise RackwiseError(
                f"{row.where}: the port {end.ports[0]} has no device; if cells are merged, unmerge and fill them"
            )


def _ports(row: Cells, positions: Sequence[int]) -> tuple[str, ...]:
    parts = []
    for position in positions:
        if _DATE.fullmatch(cell := row.cells.get(position, "")):
            raise RackwiseError(f"{row.where}: the spreadsheet turned a port into {cell!r}; format the column as text")
        if number := _WHOLE_NUMBER.fullmatch(cell):
            parts.append([number[1]])
        elif names := row.names(position):
            parts.append([name.strip().lstrip("'") for name in names])
    if not parts:
        return ()
    first, *others = parts
    # A second column numbers the port of an adapter or a cage. Or else it has another name for the same port.
    numbers = next((part for part in others if all(map(str.isdigit, part))), None)
    with errors_at(row.where):
        row.allowance.spend(len(first) * len(numbers or ()))
    return tuple(f"{name}/{number}" for name in first for number in numbers) if numbers else tuple(first)


def _in_no_order(one: PlannedEnd, other: PlannedEnd) -> Iterator[tuple[PlannedEnd, PlannedEnd]]:
    """NetBox's cable with several terminations is as many links as its wider end has."""
    count = max(len(one.ports), len(other.ports), 1)
    one, other = (
        end._replace(
            devices=tuple(sorted(end.devices)),
            ports=tuple(sorted(set(end.ports))),
            is_shared=0 < len(end.ports) < count,
            has_others_ports=len(end.devices) > 1 and len(set(end.ports)) > 1,
        )
        for end in (one, other)
    )
    if len(one.devices) == count:
        return ((one._replace(devices=(device,)), other) for device in one.devices)
    if len(other.devices) == count:
        return ((one, other._replace(devices=(device,))) for device in other.devices)
    return itertools.repeat((one, other), count)


def _in_order(one: PlannedEnd, other: PlannedEnd, row: Cells) -> Iterator[tuple[PlannedEnd, PlannedEnd]]:
    """Each device of a list has each port of the list beside it. Lists at the two ends pair off in their order."""
    if other.ports and not one.ports:
        yield from (pair[::-1] for pair in _in_order(one=other, other=one, row=row))
        return
    with errors_at(row.where):
        row.allowance.spend(len(one.devices) * (len(one.ports) or len(other.devices)))
    if not one.ports:
        pairs = [(near, "", far) for near in one.devices for far in other.devices]
    elif len(other.devices) in (1, len(one.ports)):
        fars = list(zip(one.ports, itertools.cycle(other.devices)))
        pairs = [(near, port, far) for near in one.devices for port, far in fars]
    else:
        raise RackwiseError(f"{row.where}: {_cannot_pair(len(one.ports), len(other.devices), 'devices')}")
    uses = Counter(far for __, __, far in pairs)
    if other.ports and (count := next((each for each in uses.values() if each != len(other.ports)), None)):
        raise RackwiseError(f"{row.where}: {_cannot_pair(len(other.ports), count, 'cables')}")
    free = {far: iter(other.ports) for far in uses}
    for near, port, far in pairs:
        yield (
            one._replace(devices=(near,), ports=(port,) if port else ()),
            other._replace(devices=(far,), ports=tuple(itertools.islice(free[far], 1))),
        )


def _cannot_pair(ports: int, count: int, noun: str) -> str:
    return f"the number of ports ({ports}) is not that of the {noun} ({count}); give each cable a row of its own"
