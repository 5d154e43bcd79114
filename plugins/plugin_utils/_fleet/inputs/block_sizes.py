"""Block sizes: which Slurm accepts, and arithmetic on them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_int, as_items

MAX_BASE = 65_535
MAX_WIDTH = 2**15


def read_sizes(value: object, where: str) -> tuple[int, ...]:
    sizes = tuple(as_int(size, where, least=1) for size in as_items(value, where))
    check_sizes(sizes, where)
    return sizes


def check_sizes(sizes: Sequence[int], where: str) -> None:
    if sizes and sizes[0] > MAX_BASE:
        raise RackwiseError(f"{where}: Slurm takes a first size of at most {MAX_BASE}, got {sizes[0]}")
    for smaller, size in pairwise(sizes):
        if size <= smaller:
            raise RackwiseError(f"{where}: the sizes must rise, but {size} follows {smaller}")
        if size > sizes[0] * MAX_WIDTH:
            raise RackwiseError(f"{where}: Slurm takes at most {MAX_WIDTH} times the first size, got {size}")
        valid = sizes[0] * power_of_two(blocks_for(size, sizes[0]))
        if size != valid:
            raise RackwiseError(
                f"{where}: {size} is not {sizes[0]} times a power of two, as {valid // 2} and {valid} are"
            )


def widths_of(sizes: Sequence[int]) -> list[int]:
    """Each size, counted in blocks."""
    return [size // sizes[0] for size in sizes]


def blocks_for(hosts: int, size: int) -> int:
    return -(-hosts // size)


def round_up(number: int, step: int) -> int:
    return blocks_for(number, step) * step


def power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()


def width_for(blocks: int, widths: Sequence[int]) -> int:
    """The smallest width that holds ``blocks``, or a multiple of the top one."""
    return next((width for width in widths if width >= blocks), round_up(blocks, widths[-1]))


def covering_size(sizes: Sequence[int], blocks: int) -> int | None:
    """One more size, which holds the whole list, unless the top size does or Slurm has none so large."""
    width = power_of_two(blocks)
    return sizes[0] * width if widths_of(sizes)[-1] < width <= MAX_WIDTH else None
