"""The checks' configuration, from its JSON form."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, Callable, Mapping, NamedTuple, cast, get_args

from ..base.errors import RackwiseError
from ..base.settings import as_keys, read_settings, setting, setting_names
from ..base.timeouts import DEFAULT_TIMEOUT, MAX_TIMEOUT
from ..base.values import (
    as_choice,
    as_int,
    as_labels,
    as_mapping,
    as_name,
    as_names,
    as_number,
    as_remote_path,
    refuse,
    shown,
)
from ..checks.check import Check
from ..checks.expect import Expect
from ..checks.registry import CHECKS
from ..checks.shapes import read_expect
from ..features.files import DEFAULT_FOLDER
from ..model.verdict import Mode
from .fault_labels import DEFAULT_ALLOWED
from .outputs.settings import OutputFiles, SlurmSettings
from .silences import Silence, read_silences

FORMAT = 1
DEFAULT_INTERVAL = 300
DEFAULT_BOOT_GRACE = 600
_DAY = 86400


class Choice(NamedTuple):
    mode: Mode
    limits: object


def read_choices(value: object, where: str) -> dict[str, Choice]:
    given = as_keys(value, where, CHECKS)
    return {name: _read_choice(check, given.get(name, {}), f"{where}.{name}") for name, check in CHECKS.items()}


def _read_choice(check: Check[Any], value: object, where: str) -> Choice:
    """A mode, or a mapping of the mode and thresholds."""
    keys = ("mode", *setting_names(check.limits))
    given = dict(as_keys(value, where, keys)) if isinstance(value, Mapping) else {"mode": value}
    mode = given.pop("mode", "enforcing" if check.enforcing else "report-only")
    # YAML reads a bare off as false.
    mode = as_choice("off" if mode is False else mode, where, get_args(Mode))
    return Choice(cast("Mode", mode), read_settings(check.limits, given, where))


def _as_timeout(value: object, where: str) -> float:
    if not 0 < as_number(value, where) <= MAX_TIMEOUT:
        raise refuse(value, where, f"seconds above 0 and at most {MAX_TIMEOUT}")
    return as_number(value, where)


as_interval: Callable[[object, str], int] = partial(as_int, least=1, most=_DAY)
as_boot_grace: Callable[[object, str], int] = partial(as_int, most=_DAY)
as_silences: Callable[[object, str], tuple[Silence, ...]] = partial(read_silences, checks=CHECKS)


@dataclass(frozen=True)
class HealthConfig:
    expect: Expect = setting(Expect(), read_expect)
    checks: Mapping[str, Choice] = setting(read_choices({}, "checks"), read_choices)
    silences: tuple[Silence, ...] = setting((), as_silences)
    timeout: float = setting(float(DEFAULT_TIMEOUT), _as_timeout)
    interval: int = setting(DEFAULT_INTERVAL, as_interval)
    boot_grace: int = setting(DEFAULT_BOOT_GRACE, as_boot_grace)
    node_name: str | None = setting(None, as_name)
    labels: Mapping[str, str] = setting({}, as_labels)
    allowed_labels: tuple[str, ...] = setting(DEFAULT_ALLOWED, as_names)
    features_dir: str = setting(DEFAULT_FOLDER, as_remote_path)
    outputs: OutputFiles = setting(OutputFiles(), partial(read_settings, OutputFiles()))
    slurm: SlurmSettings = setting(SlurmSettings(), partial(read_settings, SlurmSettings()))


def read_config(data: object, where: str) -> HealthConfig:
    given = dict(as_mapping(data, where))
    if (found := given.pop("format", FORMAT)) != FORMAT:
        raise RackwiseError(f"{where} has format {shown(found)}, and this release reads format {FORMAT}")
    return read_settings(HealthConfig(), given, where)
