"""Finds a test's program, and refuses one that another user could replace."""

from __future__ import annotations

import os

from ..._node.base.errors import RackwiseError, trying_to
from ..._node.machine.exposure import exposed_part
from ..._node.machine.tools import find_program


def trusted_program(name: str) -> str:
    if "/" in name and not os.path.isabs(name):
        raise RackwiseError(f"{name} is neither an absolute path nor a bare name")
    path = name if os.path.isabs(name) else find_program(name, os.environ.get("PATH", ""))
    if path is None or not os.path.exists(path):
        raise RackwiseError(f"{name} is not installed")
    with trying_to(f"examine {path}"):
        if exposed := exposed_part(path):
            raise RackwiseError(f"{name} is not trusted, since another user can change {exposed}")
    return path
