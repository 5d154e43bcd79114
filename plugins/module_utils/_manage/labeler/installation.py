"""The labeler as a systemd service."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from ..._node.base.atomic import read_text, remove_abandoned
from ..._node.features.expiring import live_labels
from ..._node.features.files import HEADER
from ..._node.features.settings import LabelerSettings
from ..._node.labels.syntax import Labels
from ..install.installer import Bundle, Installer, Program, program_command
from ..install.systemd import UNIT_FOLDER, command_line, quoted
from .handover import plan_release, plan_takeover

UNIT = "rackwise-labeler.service"

_TOOL_CALLS = 6  # at most, in one refresh
_UNIT_TEXT = """\
[Unit]
Description=Node labels for Node Feature Discovery
After=systemd-modules-load.service nvidia-persistenced.service nvidia-fabricmanager.service
RequiresMountsFor={folder}

[Service]
# The service counts as started only once the file is written.
ExecStartPre={command} --oneshot
ExecStart={command}
TimeoutStartSec={start_seconds}
# A tool that is stuck in a driver never ends, and each wait for it delays the next start.
TimeoutStopSec=5
Restart=always
RestartSec=10
SyslogIdentifier=rackwise-labeler
Nice=10

# Vendor tools open devices and may make their nodes, which rules out PrivateDevices and ProtectClock.
CapabilityBoundingSet=CAP_CHOWN CAP_DAC_OVERRIDE CAP_MKNOD
NoNewPrivileges=yes
ProtectSystem=strict
ReadWritePaths={folder}
ProtectHome=read-only
PrivateTmp={private_tmp}
ProtectControlGroups=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
IPAddressDeny=any
IPAddressAllow=localhost
RestrictAddressFamilies=AF_UNIX AF_NETLINK AF_INET AF_INET6
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
LockPersonality=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallErrorNumber=EPERM

[Install]
WantedBy=multi-user.target
"""


class Expected(NamedTuple):
    """What the labeler's file should hold, going by facts that were just gathered."""

    labels: Labels | None = None
    in_doubt: tuple[str, ...] = ()  # how the keys start that a failed probe may have lost

    def differences(self, path: str) -> list[str]:
        if self.labels is None:
            return []
        written = {key: label.value for key, label in live_labels(read_text(path) or "", time.time()).items()}
        keys = {key for key, _value in written.items() ^ self.labels.items()}
        return sorted(key for key in keys if not key.startswith(self.in_doubt))


def install_labeler(installer: Installer, settings: LabelerSettings, program: Program, expected: Expected) -> None:
    earlier = installer.receipt.outputs if installer.receipt else ()
    bundle = Bundle(
        files={f"{UNIT_FOLDER}/{UNIT}": unit_text(settings)},
        started=(UNIT,),
        folders=(os.path.dirname(settings.path),),
        outputs=(settings.path,),
    )
    if not os.path.exists(settings.path) or expected.differences(settings.path):
        installer.start_again()  # its next refresh may be far off
    # Planned only once the old service has stopped writing there.
    releases = (change for path in earlier if path != settings.path for change in plan_release(path))
    installer.install(bundle, program, plan_takeover(settings.path), releases)
    if not installer.check_mode and (keys := expected.differences(settings.path)):
        installer.warnings.append(
            f"{os.uname().nodename}: the labeler and Ansible disagree on {', '.join(keys)}; "
            f"journalctl -u {UNIT} may say why"
        )


def remove_labeler(installer: Installer) -> None:
    installer.stop()
    for path in installer.receipt.outputs if installer.receipt else ():
        installer.apply(plan_release(path))
        if not installer.check_mode:
            remove_abandoned(os.path.dirname(path))
    installer.remove()


def unit_text(settings: LabelerSettings) -> str:
    needs_tmp = any(f"{path}/".startswith(("/tmp/", "/var/tmp/")) for path in (settings.root, settings.path))
    return HEADER + _UNIT_TEXT.format(
        command=command_line([*program_command(), "label", *settings.flags()]),
        folder=quoted(os.path.dirname(settings.path)),
        start_seconds=90 + int(_TOOL_CALLS * settings.timeout),
        private_tmp="no" if needs_tmp else "yes",
    )
