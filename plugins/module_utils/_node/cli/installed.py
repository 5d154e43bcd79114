"""What the commands that describe a node take from its installed checks."""

from __future__ import annotations

import argparse

from ..base.errors import RackwiseError
from ..machine.host import Host
from ..model.named_hardware import SiteAccelerators
from ..model.site_accelerators import read_site_accelerators
from .machine import given_accelerators


def known_accelerators(arguments: argparse.Namespace, host: Host) -> SiteAccelerators:
    """Without the flag, those that the installed checks know."""
    if arguments.site_accelerators is not None:
        return given_accelerators(arguments)
    try:
        from .check import installed_setting
    except ImportError:  # the labeler's pod gets the program without the checks
        return ()
    try:
        return read_site_accelerators(installed_setting(arguments.root, "site_accelerators") or [], "site_accelerators")
    except RackwiseError as error:
        host.warn(f"the installed checks' site accelerators are not counted: {error}")
        return ()
