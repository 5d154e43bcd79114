"""What Slurm counts on a node. When it reloads, it ends the jobs of a node whose counts have changed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from .....module_utils._node.base.parsing import attempt, integer

_COUNT = re.compile(r"([0-9]+)([KMGTP]?)", re.IGNORECASE)
_SHARED = ("mps", "shard")  # Slurm gives them the types of their GPUs, whatever the line says


class NodeSize(NamedTuple):
    cpus: int
    cores: int
    gres: Mapping[str, int]  # by name, and by name:type, since a job that asked for a type ends without it

    def can_become(self, other: NodeSize | None) -> bool:
        """Whether jobs survive that. None stands for the node's removal."""
        return other is not None and self.cores == other.cores and self.gres.items() <= other.gres.items()


def read_size(fields: Mapping[str, str]) -> NodeSize:
    """From a node's line, in which Slurm works out the numbers that are left out."""
    given = {key.lower(): value.strip('"') for key, value in fields.items()}

    def number(key: str) -> int:
        return attempt(integer, given.get(key)) or 0

    threads, cores_each = number("threadspercore") or 1, number("corespersocket") or 1
    sockets = (number("boards") or 1) * number("socketsperboard") or number("sockets")
    cores = (sockets or number("cpus") // (threads * cores_each) or 1) * cores_each
    return NodeSize(number("cpus") or cores * threads, cores, _gres_counts(given.get("gres", "")))


def _gres_counts(text: str) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for item in filter(None, re.sub(r"\([^)]*\)", "", text).split(",")):
        name, *rest = item.split(":")
        count = _COUNT.fullmatch(rest[-1]) if rest else None
        amount = int(count[1]) * 1024 ** " KMGTP".index(count[2].upper() or " ") if count else 1
        counts[name] += amount
        if name not in _SHARED and (kind := next(iter(rest[:-1] if count else rest), "no_consume")) != "no_consume":
            counts[f"{name}:{kind}"] += amount
    return dict(+counts)
