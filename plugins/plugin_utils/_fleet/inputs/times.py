"""Times as the state folder holds them, and as people read them."""

from __future__ import annotations

from datetime import datetime, timedelta, timezone

from ....module_utils._node.base.values import as_text, refuse

_SKEW = timedelta(hours=1)  # by which two control nodes' clocks may differ


def now() -> datetime:
    return datetime.now(timezone.utc)


def is_ahead(time: datetime | None) -> bool:
    """Then a clock is or was wrong, and the time tells nothing."""
    return time is not None and time > now() + _SKEW


def stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def stamp_if_known(time: datetime | None) -> str | None:
    return stamp(time) if time else None


def as_time(value: object, where: str) -> datetime:
    try:
        return datetime.fromisoformat(as_text(value, where)).astimezone(timezone.utc)
    except (ValueError, OverflowError):
        raise refuse(value, where, "a time") from None


def age(since: datetime, until: datetime | None = None) -> str:
    minutes = max(0, ((until or now()) - since) // timedelta(minutes=1))
    if minutes < 120:
        return f"{minutes} min"
    return f"{minutes // 60} h" if minutes < 48 * 60 else f"{minutes // 1440} days"
