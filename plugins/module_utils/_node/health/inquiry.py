"""A question from Ansible, which may be the installed checks' own or one that only tries something out."""

from __future__ import annotations

from typing import Mapping

from ..base.values import as_mapping
from ..model.verdict import Report
from .cache import CheckRequest, fresh_report, read_cached
from .config import read_config
from .refresh import refresh


def inquire(installed: CheckRequest, overrides: Mapping[str, object], *, read_only: bool) -> Report:
    """Only the installed question uses the cache. Another one must not drain a node, or set a metric."""
    name, cached = installed.config_name, read_cached(installed.state_dir)
    wanted = {**as_mapping(installed.config, name), **overrides}
    if cached and cached.key == installed.key and read_config(wanted, name) == read_config(installed.config, name):
        return fresh_report(installed) or refresh(installed, read_only=read_only)
    return refresh(installed._replace(config=wanted, max_age=0), read_only=True)
