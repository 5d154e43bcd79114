"""When some hosts are few enough to be the odd ones."""

from __future__ import annotations

_FEWEST_HOSTS = 3
_ODD_SHARE = 0.25


def is_small_minority(odd: int, hosts: int) -> bool:
    """More are a second way of doing things, or an update that is under way."""
    return hosts >= _FEWEST_HOSTS and odd <= max(1, _ODD_SHARE * hosts)
