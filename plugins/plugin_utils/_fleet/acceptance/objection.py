"""What stands between a host and its acceptance."""

from __future__ import annotations

from typing import Literal, NamedTuple

Gravity = Literal["fail", "incomplete", "note"]  # worst first; a note does not keep a host from passing


class Objection(NamedTuple):
    gravity: Gravity
    subject: str  # a check's name, a test's name, or a word such as "Cabling"
    message: str  # says what was found and what was expected, in words that a supplier can act on
    hosts: tuple[str, ...]  # those that it counts against; for an uplink, the hosts behind it
    part: str | None = None  # such as an adapter's port, or a switch's
    serial: str | None = None  # of that part, or failing that its GUID
