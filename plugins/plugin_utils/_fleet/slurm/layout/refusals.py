"""Predicts the job sizes that Slurm refuses on an idle cluster, for jobs without ``--segment``.

A job must lie in one group of the smallest block size that holds it, or above the top size in the whole list. It may
touch only as many parts of that group, of the next smaller size, as it would need if they were full.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import accumulate

from ...inputs.block_sizes import blocks_for, widths_of
from ...model.layout import JobSizes

# Bounds the retries that are followed in one group, as retries times parts. Past it a size may be listed needlessly.
_RETRY_EFFORT = 50_000


def refused_job_sizes(counts: Sequence[int], sizes: Sequence[int]) -> tuple[JobSizes, ...]:
    """The refused sizes, up to the number of hosts, for blocks that hold ``counts`` hosts.

    A list that has empty blocks must be a multiple of the top size long, as every layout of ours is.
    """
    ranges: list[JobSizes] = []
    for first, last in _refusals(counts, sizes):
        if first <= last:
            joins = ranges and ranges[-1].last + 1 == first
            ranges.append(JobSizes(ranges.pop().first if joins else first, last))
    return tuple(ranges)


def count_refused(counts: Sequence[int], sizes: Sequence[int]) -> int:
    return sum(last - first + 1 for first, last in refused_job_sizes(counts, sizes))


def _refusals(counts: Sequence[int], sizes: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Ranges in rising order, of which many are empty."""
    hosts = sum(counts)
    widths = widths_of(sizes)
    yield max(counts) + 1, min(sizes[0], hosts)
    for part_width, width, largest in zip(widths, [*widths[1:], len(counts)], [*sizes[1:], hosts], strict=True):
        part_size, largest = part_width * sizes[0], min(largest, hosts)
        if largest <= part_size:
            return
        groups = set(_cut(counts, width))
        capacities = [_capacities(_cut(group, part_width), width // part_width) for group in groups]
        for parts in range(2, blocks_for(largest, part_size) + 1):
            if parts * part_width == width:  # a job that may touch every part is not counted in parts
                capacity = max(map(sum, groups))
            else:
                capacity = max(own[min(parts, len(own) - 1)] for own in capacities)
            yield max(capacity, (parts - 1) * part_size) + 1, min(parts * part_size, largest)


def _cut(counts: Sequence[int], width: int) -> list[tuple[int, ...]]:
    return [tuple(counts[start : start + width]) for start in range(0, len(counts), width)]


def _capacities(parts: Sequence[Sequence[int]], whole_parts: int) -> list[int]:
    """The largest job that a group takes in 0, 1, 2 and more of its parts. The last entry holds for any more."""
    reaches = [0] * (len(parts) + 1)
    for attempt in _attempts(parts):
        reaches = list(map(max, reaches, _running_totals(attempt, len(parts))))
    # Slurm first makes an estimate, which overlooks an incomplete part at the end of the whole list.
    estimates = _running_totals(sorted(map(sum, parts[:whole_parts]), reverse=True), len(parts))
    return list(map(min, estimates, reaches))


def _running_totals(counts: list[int], steps: int) -> list[int]:
    return list(accumulate(counts + [0] * (steps - len(counts)), initial=0))


def _attempts(parts: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """The hosts that Slurm gathers from each part, in each of its attempts to place a job.

    It takes the fullest parts, each to its last block, and stalls when that block is empty. It then rules out the
    first host that it had gathered, and starts again.
    """
    left = [list(part) for part in parts]
    ranks = [(sum(part), max(part), index) for index, part in enumerate(left)]
    gapped = [not all(part) for part in left]
    for __ in range(max(1, _RETRY_EFFORT // len(parts))):
        order = [index for __, __, index in sorted(ranks, reverse=True)]
        stall = next((place for place, index in enumerate(order) if gapped[index]), len(order))
        yield [ranks[index][0] for index in order[: stall + 1]]
        if all(gapped[index] for index in order[stall:]):  # no later attempt can get further
            return
        index = min(order[: stall + 1])
        part = left[index]
        part[next(place for place, hosts in enumerate(part) if hosts)] -= 1
        ranks[index], gapped[index] = (sum(part), max(part), index), not all(part)
