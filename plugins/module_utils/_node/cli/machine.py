"""What every command that reads the machine shares."""

from __future__ import annotations

import argparse
import sys

from ..base.timeouts import DEFAULT_TIMEOUT
from ..machine.host import Host


def add_machine_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--root", default="/", metavar="DIR", help="read the machine's files under this folder")
    parser.add_argument(
        "--timeout", type=float, default=DEFAULT_TIMEOUT, metavar="SECONDS", help="allowed to a tool (%(default)s)"
    )


def show(host: Host, output: str) -> None:
    sys.stderr.writelines(f"rackwise: warning: {warning}\n" for warning in host.warnings)
    sys.stdout.buffer.write(output.encode("utf-8", "replace"))
    sys.stdout.flush()
