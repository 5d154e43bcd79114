"""The verdicts for Ansible, which may ask with another config than the installed one."""

from __future__ import annotations

from typing import Mapping

from ..base.values import as_mapping
from ..model.verdict import Report
from .cache import CheckRequest, cached_report, fresh_report
from .carrying import CarriedHistory
from .config import read_config
from .refresh import refresh


def inquire(
    installed: CheckRequest, overrides: Mapping[str, object], *, read_only: bool, carried: CarriedHistory | None = None
) -> Report:
    """Only the installed config uses the cache: a trial must not drain a node, or set a metric."""
    name, cached = installed.config_name, cached_report(installed)
    wanted = {**as_mapping(installed.config, name), **overrides}
    if cached and read_config(wanted, name) == read_config(installed.config, name):
        return fresh_report(installed) or refresh(installed, read_only=read_only)
    declared_in = None if "site_checks" in overrides else installed.declared_in
    trial = installed._replace(config=wanted, max_age=0, declared_in=declared_in)
    return refresh(trial, read_only=True, carried=carried)
