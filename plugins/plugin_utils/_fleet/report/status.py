"""One word for a host's health."""

from __future__ import annotations

from datetime import datetime, timedelta

from ..state.health import HealthRecord
from .model import Health


def is_stale(seen: datetime | None, record: HealthRecord | None, stale_after: timedelta, now: datetime) -> bool:
    """Verdicts age by themselves: fresh facts say nothing of health."""
    last = record.seen if record else seen
    return last is not None and now - last > stale_after


def health_of(
    seen: datetime | None,
    record: HealthRecord | None,
    silent_since: datetime | None,
    stale_after: timedelta,
    now: datetime,
) -> Health:
    if seen is None and record is None:
        return "unseen"
    if silent_since:
        return "unreachable"
    statuses = {verdict.status for verdict in record.checks.values()} if record else set()
    if "fault" in statuses:
        return "fault"
    if is_stale(seen, record, stale_after, now):
        return "stale"
    if not statuses:
        return "unchecked"
    return "unknown" if "unknown" in statuses else "warn" if "warn" in statuses else "healthy"
