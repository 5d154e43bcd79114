"""Keeps a node's last labels for a while when the probe behind them has failed."""

from __future__ import annotations

from datetime import datetime

from .folder import State, host_file

_FILE = "kubernetes-hold.json"
_LAST_RUN = "last run"  # no label's key starts so
_LEAP_SECONDS = 30 * 86400  # so long between two runs may be a wrong clock


def still_held(state: State, host: str, uncertain: tuple[str, ...], hours: int, now: datetime) -> tuple[str, ...]:
    """For each start of a key, the time counts from the first run that met its failure."""
    name = host_file(host, _FILE)
    if not uncertain:
        state.write_text(name, None, counts=False)
        return ()
    stored, time = state.load_or_set_aside(name, dict) or {}, int(now.timestamp())
    times = {key: min(each, time) for key, each in stored.items() if isinstance(each, int)}
    since = {start: times.get(start, time) for start in uncertain}
    state.write(name, {**since, _LAST_RUN: time}, counts=False)
    last_run = times.get(_LAST_RUN, time)
    trusted = last_run if time - last_run > _LEAP_SECONDS else time  # a label that goes can't be had back
    return tuple(start for start, first in since.items() if max(0, trusted - first) < hours * 3600)
