"""One node's lines for ``slurm.conf`` and ``gres.conf``."""

from __future__ import annotations

from typing import NamedTuple


class NodeLines(NamedTuple):
    fields: dict[str, str]
    gres: tuple[str, ...] = ()
    devices: int = 0
