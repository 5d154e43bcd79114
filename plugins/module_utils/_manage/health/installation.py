"""The health checks on a node: their config, the timer that makes the rounds, and Slurm's program."""

from __future__ import annotations

import contextlib
import json
import os
import shlex
import shutil
from typing import Any, Iterator, Mapping, NamedTuple, Sequence

from ..._node.base.atomic import Change, remove_abandoned
from ..._node.base.errors import RackwiseError
from ..._node.base.settings import read_settings
from ..._node.base.timeouts import longest_round
from ..._node.features.files import HEADER
from ..._node.health.cache import DEFAULT_CONFIG, DEFAULT_STATE, SLURM_PROGRAM, load_config
from ..._node.health.config import HealthConfig, read_config
from ..._node.health.outputs.settings import SlurmSettings
from ..._node.health.outputs.slurm import release
from ..._node.health.state import BusyError, NodeState
from ..install.installer import Bundle, Installer, Program, program_command, removals
from ..install.systemd import UNIT_FOLDER, command_line, quoted
from .npd import install_npd, plan_npd, require_archive
from .npd_monitors import check_arguments, monitors_of
from .settings import CONFIG_FOLDER, PROGRAM_FOLDER, SCRIPT_FOLDER, NpdSettings, script_path

SERVICE = "rackwise-health.service"
TIMER = "rackwise-health.timer"

_SLURM_SECONDS = 30
_SERVICE_TEXT = """\
[Unit]
Description=Health checks of GPUs, NPUs and RDMA links
After=systemd-modules-load.service nvidia-persistenced.service nvidia-fabricmanager.service

[Service]
Type=oneshot
ExecStart={command}
# A fault or an unknown verdict is an answer.
SuccessExitStatus=1 2
TimeoutStartSec={seconds}
# A tool that is stuck in a driver never ends, and each wait for it delays the next start.
TimeoutStopSec=5
SyslogIdentifier=rackwise-health
{sandbox}"""
_SANDBOX_TEXT = """
# Vendor tools need devices, capabilities and the shared /tmp, for their locks and for wpa_cli's socket.
NoNewPrivileges=yes
ProtectSystem=full
ReadWritePaths={folders}
ProtectHome=read-only
ProtectControlGroups=yes
RestrictRealtime=yes
LockPersonality=yes
"""
_WITHOUT_SANDBOX = """
# The site's commands must see the node as Slurm's rounds do. In a sandbox they would find /home read-only.
"""
_TIMER_TEXT = """\
[Unit]
Description=Regular health checks

[Timer]
OnActiveSec=1
OnUnitActiveSec={interval}
AccuracySec=1

[Install]
WantedBy=timers.target
"""


class HealthSetup(NamedTuple):
    config: Mapping[str, Any]  # as JSON data
    keep_labels: bool  # the control node does not know the node's topology labels
    root: str
    npd: NpdSettings
    upload: str | None  # NPD's archive, if the control node has sent it
    scripts: Mapping[str, str] = {}  # of the site's checks: text by file name


def install_health_checks(installer: Installer, setup: HealthSetup, program: Program) -> None:
    data = dict(setup.config)
    if setup.keep_labels:
        data["labels"] = {**_installed("labels"), **data.get("labels", {})}
    config = read_config(data, "config")
    npd = plan_npd(setup.npd, config, setup.root)
    if not installer.check_mode:
        require_archive(setup.npd, setup.upload)
    bundle = _with_scripts(_bundle(data, config, setup.root), setup.scripts)
    earlier = installer.receipt.outputs if installer.receipt else ()
    stale = [path for path in earlier if path not in bundle.outputs]
    if stale:
        installer.stop_units([TIMER, SERVICE])
    installer.install(bundle, program, _output_removals(stale, installer.check_mode))
    with installer.part("npd") as part:
        install_npd(part, setup.npd, npd, setup.upload, monitors_of(config).timeout)


def remove_health_checks(installer: Installer, slurm_name: str | None) -> None:
    with installer.part("npd") as part:
        part.stop()
        part.remove()
    if installer.receipt is None:
        return
    installer.stop_units([TIMER, SERVICE])
    installer.apply(removals([SLURM_PROGRAM]))  # first, or it could drain the node again
    slurm = read_settings(SlurmSettings(), _installed("slurm"), f"{DEFAULT_CONFIG}.slurm")
    if slurm.drain and slurm_name and not installer.check_mode:
        release(slurm, slurm_name, _SLURM_SECONDS)
    # Without the config, no round that NPD starts can bring the textfile or the state back.
    installer.apply(removals([DEFAULT_CONFIG]))
    installer.apply(_output_removals(installer.receipt.outputs, installer.check_mode))
    if not installer.check_mode:
        shutil.rmtree(DEFAULT_STATE, ignore_errors=True)
        for path in installer.receipt.outputs:
            remove_abandoned(os.path.dirname(path))
    installer.remove()


def _output_removals(paths: Sequence[str], check_mode: bool) -> Iterator[Change]:
    """To be read once the config has changed. A round that NPD or Slurm started earlier may still be publishing."""
    if paths and not check_mode:
        patience = longest_round(HealthConfig().timeout)
        with contextlib.suppress(BusyError), NodeState(DEFAULT_STATE, read_only=True).lock(patience):
            pass  # any later round, and one that is stuck, sees that its config is superseded
    yield from removals(paths)


def _bundle(data: Mapping[str, Any], config: HealthConfig, root: str) -> Bundle:
    command = [*program_command(), *check_arguments(root)]
    folders = tuple(os.path.dirname(path) for path in vars(config.outputs).values() if path)
    writable = " ".join(quoted(f"-{folder}") for folder in (DEFAULT_STATE, *folders))
    runs_commands = any(config.checks[name].mode != "off" for name in config.site_checks)
    service = _SERVICE_TEXT.format(
        command=command_line(command),
        seconds=int(3 * longest_round(config.round_timeout)),  # it may have to wait for another round first
        sandbox=_WITHOUT_SANDBOX if runs_commands else _SANDBOX_TEXT.format(folders=writable),
    )
    return Bundle(
        files={
            DEFAULT_CONFIG: json.dumps(data, indent=2, sort_keys=True) + "\n",
            SLURM_PROGRAM: f"#!/bin/sh\n{HEADER}exec {shlex.join([*command, '--slurm'])}\n",
            f"{UNIT_FOLDER}/{SERVICE}": HEADER + service,
            f"{UNIT_FOLDER}/{TIMER}": HEADER + _TIMER_TEXT.format(interval=config.interval),
        },
        scripts=(SLURM_PROGRAM,),
        started=(TIMER,),
        folders=folders,
        own_folders=(CONFIG_FOLDER, PROGRAM_FOLDER, DEFAULT_STATE),
        outputs=tuple(filter(None, [config.outputs.textfile])),
    )


def _with_scripts(bundle: Bundle, scripts: Mapping[str, str]) -> Bundle:
    """They come before the config that names them."""
    files = {script_path(name): text for name, text in scripts.items()}
    return bundle._replace(
        files={**files, **bundle.files},
        scripts=(*bundle.scripts, *files),
        own_folders=(*bundle.own_folders, *([SCRIPT_FOLDER] if files else [])),
    )


def _installed(key: str) -> Mapping[str, Any]:
    """A section of the installed config. One that is damaged must not stand in the way of its repair."""
    try:
        config = load_config(DEFAULT_CONFIG)
    except RackwiseError:
        return {}
    section = config.get(key) if isinstance(config, dict) else None
    return section if isinstance(section, dict) else {}
