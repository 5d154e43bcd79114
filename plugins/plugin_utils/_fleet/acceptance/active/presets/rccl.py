"""rccl-tests, AMD's port of nccl-tests. It has the same programs, options and table."""

from __future__ import annotations

from functools import partial

from .nccl import NCCL, read_collective

RCCL = NCCL._replace(read=partial(read_collective, "rccl-tests"))
