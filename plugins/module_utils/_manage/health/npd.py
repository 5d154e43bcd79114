"""The monitor files on a node, and the Node Problem Detector that reads them."""

from __future__ import annotations

import hashlib
import re
from typing import Iterable
from urllib.parse import urlencode

from ..._node.base.atomic import read_text
from ..._node.base.errors import RackwiseError
from ..._node.features.files import HEADER
from ..._node.health.config import HealthConfig
from ..install import systemd
from ..install.installer import Bundle, FileNeededError, Installer, Program, file_sha256, program_command
from .npd_existing import MONITOR_FLAG, drop_in_path, drop_in_text, unit_files
from .npd_log import LOG_LEVELS
from .npd_monitors import check_arguments, monitor_files, monitors_of, plugin_command
from .npd_watch import StartedNpd, is_same_server
from .settings import CONFIG_FOLDER, PROGRAM_FOLDER, NpdSettings, is_url

UNIT = "rackwise-npd.service"
MONITOR_FOLDER = f"{CONFIG_FOLDER}/npd"
NPD_PROGRAM = f"{PROGRAM_FOLDER}/node-problem-detector"

_ORIGIN = f"{NPD_PROGRAM}.origin"  # the archive's checksum and the program's
_NO_CONDITIONS = re.compile(r"--(enable-k8s-exporter|k8s-exporter-update-node-conditions)=(0|f|false)", re.IGNORECASE)
_UNIT_TEXT = """\
[Unit]
Description=Node Problem Detector
After=network-online.target
Wants=network-online.target

[Service]
ExecStart={command}
Restart=always
RestartSec=10

[Install]
WantedBy=multi-user.target
"""


def plan_npd(settings: NpdSettings, config: HealthConfig, root: str) -> Bundle:
    python, *__, program = program_command()
    monitors = monitor_files(monitors_of(config), plugin_command(python, program, check_arguments(root)))
    files = {f"{MONITOR_FOLDER}/{name}": text for name, text in monitors.items()}
    bundle = Bundle(files, own_folders=(CONFIG_FOLDER, MONITOR_FOLDER, PROGRAM_FOLDER))
    if settings.mode == "install":
        command = systemd.command_line([NPD_PROGRAM, *npd_flags(settings, files, config.node_name)])
        unit = {f"{systemd.UNIT_FOLDER}/{UNIT}": HEADER + _UNIT_TEXT.format(command=command)}
        return bundle._replace(files={**files, **unit}, started=(UNIT,))
    if settings.mode == "existing" and files:
        path, text = drop_in_path(settings.unit), drop_in_text(settings.unit, unit_files(settings.unit), files)
        folder = path.rpartition("/")[0]
        return bundle._replace(files={**files, path: text}, folders=(folder,), borrowed=(settings.unit,))
    return bundle


def npd_flags(settings: NpdSettings, monitors: Iterable[str], node: str | None) -> list[str]:
    flags = [f"{MONITOR_FLAG}={path}" for path in monitors]
    flags += [f"--prometheus-address={settings.prometheus_address}", f"--prometheus-port={settings.prometheus_port}"]
    arguments = list(settings.arguments)
    if settings.api_server:
        # Of two such flags NPD takes only the last, so the user's levels join ours.
        theirs = re.findall(r"(?m)^--vmodule[=\n](.+)", "\n".join(arguments))[-1:]
        (arguments if theirs else flags).append(f"--vmodule={','.join([LOG_LEVELS, *theirs])}")
        query = urlencode({"inClusterConfig": "false", "auth": settings.kubeconfig or ""}, safe="/")
        flags += [f"--apiserver-override={settings.api_server}?{query}", f"--hostname-override={node or ''}"]
    else:
        flags.append("--enable-k8s-exporter=false")
    return [*flags, *arguments]


def require_archive(settings: NpdSettings, upload: str | None) -> None:
    is_on_controller = settings.mode == "install" and not is_url(settings.archive or "")
    if is_on_controller and not (upload or _installed_release(settings)):
        raise FileNeededError("archive")


def install_npd(
    installer: Installer, settings: NpdSettings, bundle: Bundle, upload: str | None, monitor_timeout: int
) -> None:
    program = None
    if settings.mode == "install":
        program = _installed_release(settings) or _new_release(settings, upload, installer.check_mode)
        bundle = bundle._replace(files={**bundle.files, _ORIGIN: f"{settings.checksum} sha256:{program.sha256}\n"})
    watched = [*bundle.started, *filter(systemd.is_active, bundle.borrowed)]
    reports = _sets_conditions(settings)
    if reports and installer.receipt and StartedNpd(UNIT).refusal():
        installer.start_again()  # it reads its credentials only as it starts

    def confirm() -> None:
        for npd in map(StartedNpd, watched):
            npd.settle()
            if reports:
                monitors = [path for path in bundle.files if path.startswith(f"{MONITOR_FOLDER}/")]
                installer.warnings += _await_report(npd, settings, monitors, monitor_timeout)

    installer.install(bundle, program, confirm=confirm if bundle.started else lambda: _borrow(installer, watched))


def _sets_conditions(settings: NpdSettings) -> bool:
    is_told_not_to = any(map(_NO_CONDITIONS.fullmatch, settings.arguments))
    return settings.mode == "install" and bool(settings.api_server) and not is_told_not_to


def _await_report(npd: StartedNpd, settings: NpdSettings, monitors: list[str], monitor_timeout: int) -> list[str]:
    """Gives warnings."""
    server = npd.await_conditions(monitors, monitor_timeout)
    if server is None:
        return [f"the journal shows no request of {UNIT}, so it is not known whether NPD sets the Node's conditions"]
    if is_same_server(server, settings.api_server or ""):
        return []
    return [f"rackwise_health_npd_api_server is not used: NPD reports to {server}, which {settings.kubeconfig} names"]


def _installed_release(settings: NpdSettings) -> Program | None:
    program = Program(file_sha256(NPD_PROGRAM) or "", None, NPD_PROGRAM)
    is_right = read_text(_ORIGIN) == f"{settings.checksum} sha256:{program.sha256}\n"
    return program if is_right and program.is_installed() else None


def _new_release(settings: NpdSettings, upload: str | None, check_mode: bool) -> Program:
    if check_mode:
        return Program("(from the archive)", None, NPD_PROGRAM)
    from .npd_release import read_program  # HTTP and tar are slow to import, and a settled host needs neither

    content = read_program(upload or settings.archive or "", settings.checksum or "")
    return Program(hashlib.sha256(content).hexdigest(), content, NPD_PROGRAM)


def _borrow(installer: Installer, units: Iterable[str]) -> None:
    """An NPD that does not stay up gets its own command back. Its monitors matter more than ours."""
    for unit in units:
        npd = StartedNpd(unit)
        try:
            npd.settle()
        except RackwiseError:
            Installer(installer.role, check_mode=False).remove()
            systemd.attempt_systemctl("reset-failed", unit)
            systemd.attempt_systemctl("start", unit)
            raise
        if refusal := npd.refusal():  # its credentials are its owner's, so this is no failure of ours
            installer.warnings.append(f"{unit} can't set the Node's conditions. NPD says: {refusal}")
