"""The checks' configuration, from its JSON form."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Callable, Mapping, NamedTuple

from ..base.errors import RackwiseError
from ..base.settings import as_keys, read_settings, setting, setting_names
from ..base.timeouts import DEFAULT_TIMEOUT
from ..base.values import (
    as_int,
    as_labels,
    as_mapping,
    as_name,
    as_names,
    as_remote_path,
    shown,
)
from ..checks.check import Check
from ..checks.expect import Expect
from ..checks.registry import CHECKS
from ..checks.shapes import read_expect
from ..checks.site.declaration import SiteChecks, as_mode, as_timeout, read_site_checks
from ..checks.site.judge import every_check
from ..features.files import DEFAULT_FOLDER
from ..model.named_hardware import SiteAccelerators
from ..model.site_accelerators import read_site_accelerators
from ..model.verdict import Mode
from .fault_labels import DEFAULT_ALLOWED
from .outputs.settings import OutputFiles, SlurmSettings
from .refresh import round_timeout
from .silences import Silence, read_silences

FORMAT = 1
DEFAULT_INTERVAL = 300
DEFAULT_BOOT_GRACE = 600
_DAY = 86400


class Choice(NamedTuple):
    mode: Mode
    limits: object


def read_choices(value: object, where: str, site: SiteChecks) -> dict[str, Choice]:
    checks = every_check(site)
    given = as_keys(value, where, checks)
    return {
        name: _read_choice(check, _usual_mode(check, site), given.get(name, {}), f"{where}.{name}")
        for name, check in checks.items()
    }


def _usual_mode(check: Check[Any], site: SiteChecks) -> Mode:
    return site[check.name].mode if check.name in site else "enforcing" if check.enforcing else "report-only"


def _read_choice(check: Check[Any], usual: Mode, value: object, where: str) -> Choice:
    """A mode, or a mapping of the mode and thresholds."""
    keys = ("mode", *setting_names(check.limits))
    given = dict(as_keys(value, where, keys)) if isinstance(value, Mapping) else {"mode": value}
    mode = as_mode(given.pop("mode", usual), where)
    return Choice(mode, read_settings(check.limits, given, where))


as_interval: Callable[[object, str], int] = partial(as_int, least=1, most=_DAY)
as_boot_grace: Callable[[object, str], int] = partial(as_int, most=_DAY)


@dataclass(frozen=True)
class HealthConfig:
    expect: Expect = setting(Expect(), read_expect)
    checks: Mapping[str, Choice] = setting(read_choices({}, "checks", {}), partial(read_choices, site={}))
    silences: tuple[Silence, ...] = setting((), partial(read_silences, checks=CHECKS))
    site_checks: SiteChecks = setting({}, read_site_checks)
    site_accelerators: SiteAccelerators = setting((), read_site_accelerators)
    timeout: float = setting(float(DEFAULT_TIMEOUT), as_timeout)
    interval: int = setting(DEFAULT_INTERVAL, as_interval)
    boot_grace: int = setting(DEFAULT_BOOT_GRACE, as_boot_grace)
    node_name: str | None = setting(None, as_name)
    labels: Mapping[str, str] = setting({}, as_labels)
    allowed_labels: tuple[str, ...] = setting(DEFAULT_ALLOWED, as_names)
    features_dir: str = setting(DEFAULT_FOLDER, as_remote_path)
    outputs: OutputFiles = setting(OutputFiles(), partial(read_settings, OutputFiles()))
    slurm: SlurmSettings = setting(SlurmSettings(), partial(read_settings, SlurmSettings()))

    @property
    def round_timeout(self) -> float:
        """The tools' timeout by which to reckon a round's length."""
        return round_timeout(self.timeout, (each.timeout for each in self.site_checks.values()))


def read_config(data: object, where: str) -> HealthConfig:
    given = dict(as_mapping(data, where))
    if (found := given.pop("format", FORMAT)) != FORMAT:
        raise RackwiseError(f"{where} has format {shown(found)}, and this release reads format {FORMAT}")
    # These two may name the site's checks.
    choices, silences = given.pop("checks", None), given.pop("silences", None)
    config = read_settings(HealthConfig(), given, where)
    checks = read_choices({} if choices is None else choices, f"{where}.checks", config.site_checks)
    silences = read_silences([] if silences is None else silences, f"{where}.silences", checks)
    return replace(config, checks=checks, silences=silences)
