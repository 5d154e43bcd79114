"""Names of blocks and switches that Slurm reads back as they were written."""

from __future__ import annotations

import hashlib
import re

from ...inputs.hostlist import NAME

MAX_LENGTH = 64  # Slurm's limit for a switch

_UNSAFE = re.compile(r"[^A-Za-z0-9_.-]+")


def is_writable(name: str) -> bool:
    """Whether a name may stay as it is. The names that we make use fewer characters than this allows."""
    return len(name) <= MAX_LENGTH and bool(NAME.fullmatch(name))  # Slurm also passes it through its hostlist code


def safe_name(text: str) -> str:
    name = _UNSAFE.sub("-", text)
    if is_writable(name):
        return name
    digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return f"{name[: MAX_LENGTH - len(digest) - 1]}-{digest}"


class NameBook:
    """Hands out each name once."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._copies: dict[str, int] = {}

    def claim(self, name: str) -> str | None:
        """``name`` itself, if it is free."""
        if name in self._taken:
            return None
        self._taken.add(name)
        return name

    def claim_like(self, text: str) -> str:
        """A safe form of ``text``, numbered from 2 if it is taken."""
        name = self.claim(safe_name(text))
        while name is None:
            self._copies[text] = self._copies.get(text, 1) + 1
            name = self.claim(safe_name(f"{text}-{self._copies[text]}"))
        return name
