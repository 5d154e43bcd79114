"""What the module ``health_service`` does."""

from __future__ import annotations

import base64

from .._manage.health.installation import HealthSetup, install_health_checks, remove_health_checks
from .._manage.health.settings import ROLE, NpdSettings
from .._manage.install.installer import Installer, Program
from .._node.base.settings import read_settings
from .installing import installing
from .work import Given

_OPTIONS: dict[str, dict[str, object]] = {
    "config": {"type": "dict", "default": {}},
    "keep_labels": {"type": "bool", "default": False},
    "root": {"type": "path", "default": "/"},
    "npd": {"type": "dict", "default": {}},
    "npd_url": {"type": "str", "no_log": True},
    "upload": {"type": "path"},
    "slurm_name": {"type": "str"},
    "scripts": {"type": "dict", "default": {}, "no_log": True},  # no secret, but far too long for a log
}


def _install(installer: Installer, given: Given, program: Program) -> None:
    npd = read_settings(NpdSettings(archive=given["npd_url"]), given["npd"], "npd")
    scripts = {name: base64.b64decode(text).decode() for name, text in given["scripts"].items()}
    setup = HealthSetup(given["config"], given["keep_labels"], given["root"], npd, given["upload"], scripts)
    install_health_checks(installer, setup, program)


def _remove(installer: Installer, given: Given) -> None:
    remove_health_checks(installer, given["slurm_name"])


WORK = installing(ROLE, _OPTIONS, _install, _remove)
