"""Arranges one domain's cells within its slot."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from ...inputs.block_sizes import round_up
from ...model.layout import NO_SUB_DOMAIN
from .cells import Cell

Run = list[Cell]  # the cells of one unit, or the one cell of several
Order = Sequence[tuple[int, Run]]  # each run, after so many empty blocks

_FINAL_NUMBER = re.compile(r"(.*?)([0-9]{1,9})([^0-9]*)")


class DomainPlan:
    """Where a domain's cells belong, given the width of each block size and any declared order of its units."""

    def __init__(self, cells: Sequence[Cell], widths: Sequence[int], declared: Sequence[str]) -> None:
        self.cells = cells
        occupied = [cell for cell in cells if cell.hosts]
        self.count = len(occupied)
        self._runs = [list(run) for __, run in itertools.groupby(occupied, lambda cell: cell.units)]
        self._widths = widths
        self._declared = _as_declared(self._runs, declared) if declared else None

    def extent(self, is_new: bool) -> int:
        """The narrowest slot that will do. A domain that has a slot stays in it while it has cells enough."""
        if self._declared is not None:
            return self._starts(self._declared, padded=True)[1]
        return self._starts([(0, run) for run in self._runs], padded=True)[1] if is_new else self.count

    def arrange(self, width: int, kept: Mapping[int, Cell]) -> dict[int, Cell]:
        """The cell at each offset of a slot, around those that are ``kept`` where they were."""
        slot = dict(kept)
        offset_of = {id(cell): offset for offset, cell in kept.items()}
        if sum(bool(cell.hosts) for cell in kept.values()) == self.count:
            return slot
        displaced = []
        for run, start in self._ideal(width):
            offsets = range(start, start + len(run))
            if any(id(cell) in offset_of for cell in run) or any(offset in slot for offset in offsets):
                displaced.append(run)
            else:
                slot.update(zip(offsets, run, strict=True))
        for run in displaced:
            taken = [offset_of[id(cell)] for cell in run if id(cell) in offset_of]
            new = [cell for cell in run if id(cell) not in offset_of]
            if new:
                slot.update(zip(self._room(slot, width, taken, len(new)), new, strict=True))
        return slot

    def _ideal(self, width: int) -> list[tuple[Run, int]]:
        """Where each run would start in an empty slot, by the best order that fits."""
        orders = [self._declared or _by_number(self._runs), [(0, run) for run in self._runs]]
        attempts = (self._starts(order, padded) for order in orders if order for padded in (True, False))
        return next(starts for starts, end in attempts if end <= width)

    def _starts(self, order: Order, padded: bool) -> tuple[list[tuple[Run, int]], int]:
        """Lay runs end to end. Padding moves a run that fits within a size past that size's boundary."""
        starts = []
        offset = 0
        for gap, run in order:
            offset += gap
            if padded and len(run) > 1:
                level = next((width for width in self._widths if width >= len(run)), None)
                if level and offset % level + len(run) > level:
                    offset = round_up(offset, level)
            starts.append((run, offset))
            offset += len(run)
        return starts, offset

    def _room(self, slot: Mapping[int, Cell], width: int, beside: Sequence[int], count: int) -> list[int]:
        """Offsets for ``count`` more cells, in the smallest group that also holds the offsets ``beside`` them."""
        unused = [offset for offset in range(width) if offset not in slot]
        if len(unused) < count:  # only then does an absent unit lose its place
            unused += sorted(offset for offset, cell in slot.items() if not cell.hosts)[: count - len(unused)]
        return next((group[:count] for group in self._groups(unused, beside) if len(group) >= count), unused[:count])

    def _groups(self, offsets: Sequence[int], beside: Sequence[int]) -> Iterator[list[int]]:
        for level in self._widths:
            for __, grouped in itertools.groupby(offsets, level.__rfloordiv__):
                group = list(grouped)
                if all(offset // level == group[0] // level for offset in beside):
                    yield group


def _as_declared(runs: Sequence[Run], declared: Sequence[str]) -> Order:
    """Declared units in their order, with an empty block for each that is absent, and then the others."""
    run_of = {_short_name(run[0].domain, unit): run for run in runs for unit in run[0].units}
    run_of.update((unit, run) for run in runs for unit in run[0].units)
    waiting = {id(run): run for run in runs}
    order: list[tuple[int, Run]] = []
    for name in declared:
        if name not in run_of:
            order.append((1, []))
        elif id(run_of[name]) in waiting:
            order.append((0, waiting.pop(id(run_of[name]))))
    return order + [(0, run) for run in waiting.values()]


def _by_number(runs: Sequence[Run]) -> Order | None:
    """Units by the final number of their names, with an empty block for each missing number, if that can be done."""
    numbered: dict[int, Run] = {}
    shapes = set()
    unnamed = [run for run in runs if run[0].units == (NO_SUB_DOMAIN,)]
    for run in runs[: len(runs) - len(unnamed)]:
        match = _FINAL_NUMBER.fullmatch(_short_name(run[0].domain, run[0].units[0]))
        if not match or len(run[0].units) > 1 or int(match[2]) in numbered:
            return None
        numbered[int(match[2])] = run
        shapes.add((match[1], match[3]))
    if len(shapes) != 1:
        return None
    numbers = sorted(numbered)
    before = [-1 if numbers[0] == 0 else 0, *numbers]
    order = [(number - last - 1, numbered[number]) for last, number in zip(before, numbers, strict=False)]
    return order + [(0, run) for run in unnamed]


def _short_name(domain: str, unit: str) -> str:
    """The rack alone, where a sub-domain is named ``<domain>.<rack>``."""
    return unit.removeprefix(f"{domain}.")
