"""The first line by which our Slurm files are known."""

from __future__ import annotations

MARK = "# Written by rackwise.fleet, format "


def is_ours(text: str) -> bool:
    """Whether this collection, in any release, wrote the file."""
    return text.startswith(MARK)
