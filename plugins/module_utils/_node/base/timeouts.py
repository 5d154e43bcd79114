"""How many seconds a tool may take, and a round of the health checks."""

from __future__ import annotations

DEFAULT_TIMEOUT = 20
MAX_TIMEOUT = 3600


def tool_budget(timeout: float) -> float:
    """The seconds after which a round starts no more tools, however many slow ones are left."""
    return 2 * max(timeout, DEFAULT_TIMEOUT)


def longest_round(timeout: float) -> float:
    return tool_budget(timeout) + 5
