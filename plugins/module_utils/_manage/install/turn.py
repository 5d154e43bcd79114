"""Lets one job at a time change a host."""

from __future__ import annotations

import contextlib
import os
from typing import ContextManager

from ..._node.base.guarding import holding
from . import systemd

LOCK = "/run/rackwise-install.lock"


def own_turn(check_mode: bool) -> ContextManager[object]:
    """Roles share the program, so they share the lock."""
    can_lock = os.geteuid() == 0 and systemd.is_booted()
    return holding(LOCK) if can_lock and not check_mode else contextlib.nullcontext()
