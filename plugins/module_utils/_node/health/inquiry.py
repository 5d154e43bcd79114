"""A question from Ansible, which may be the installed checks' own or one that only tries something out."""

from __future__ import annotations

from typing import Mapping

from ..base.values import as_mapping
from ..model.verdict import Report
from .cache import CheckRequest, cached_report, fresh_report
from .config import read_config
from .refresh import refresh


def inquire(installed: CheckRequest, overrides: Mapping[str, object], *, read_only: bool) -> Report:
    """Only the installed question uses the cache. Another one must not drain a node, or set a metric."""
    name, cached = installed.config_name, cached_report(installed)
    wanted = {**as_mapping(installed.config, name), **overrides}
    if cached and read_config(wanted, name) == read_config(installed.config, name):
        return fresh_report(installed) or refresh(installed, read_only=read_only)
    return refresh(installed._replace(config=wanted, max_age=0), read_only=True)
