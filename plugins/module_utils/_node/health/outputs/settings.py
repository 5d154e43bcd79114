"""Where a round is published, and what it may do to Slurm."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from ...base.settings import setting
from ...base.values import as_bool, as_int, as_remote_path


@dataclass(frozen=True)
class OutputFiles:
    textfile: str | None = setting(None, as_remote_path)
    events: str | None = setting(None, as_remote_path)


@dataclass(frozen=True)
class SlurmSettings:
    drain: bool = setting(False, as_bool)
    max_drained_percent: int = setting(10, partial(as_int, most=100))
    conf: str | None = setting(None, as_remote_path)  # slurmd gives the program no environment to find it by
    bin_dir: str | None = setting(None, as_remote_path)
    hold_after: int = setting(0, partial(as_int, most=1000))  # separate faults of one check; 0 is never
