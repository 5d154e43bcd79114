"""Slurm's release numbers."""

from __future__ import annotations

import re

from ....module_utils._node.base.values import refuse, spelling

Version = tuple[int, int]


_VERSION = re.compile(r"(?:slurm\S*\s+|v)?([0-9]{2})\.([0-9]{1,2})(?:[.-]\S*)?", re.IGNORECASE)


def read_version(value: object, where: str) -> Version:
    """The release in ``24.11``, ``24.11.5`` or what ``slurmctld -V`` prints."""
    match = _VERSION.fullmatch(spelling(value).strip())
    if not match:
        raise refuse(value, where, 'a Slurm version such as "24.11"')
    return int(match[1]), int(match[2])
