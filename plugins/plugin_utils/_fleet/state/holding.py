"""Keeps a node's last labels for a while when the probe behind them has failed."""

from __future__ import annotations

from datetime import datetime

from .folder import State, host_file

_FILE = "kubernetes-hold.json"


def still_held(state: State, host: str, uncertain: tuple[str, ...], hours: int, now: datetime) -> tuple[str, ...]:
    """For each start of a key, the time counts from the first run that met its failure."""
    name = host_file(host, _FILE)
    if not uncertain:
        state.write_text(name, None, counts=False)
        return ()
    stored, time = state.load_or_set_aside(name, dict) or {}, int(now.timestamp())
    since = {start: stored[start] if isinstance(stored.get(start), int) else time for start in uncertain}
    state.write(name, since, counts=False)
    return tuple(start for start, first in since.items() if time - first < hours * 3600)
