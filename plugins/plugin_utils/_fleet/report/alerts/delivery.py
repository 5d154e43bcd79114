"""What became of a run's alerts."""

from __future__ import annotations

from typing import NamedTuple

from ...inputs.hostlist import counted


class AlertDelivery(NamedTuple):
    """In check mode, the numbers are what would have been."""

    firing: int  # alerts that are open
    sent: int = 0  # of which Alertmanager heard for the first time
    resolved: int = 0
    waiting: int = 0  # starts and ends that are left to the next run
    problem: str | None = None  # why a replica did not accept them
    is_known: bool = True  # some replica did
    is_rehearsal: bool = False


def plain_delivery(delivery: AlertDelivery) -> dict[str, object]:
    plain = delivery._asdict()
    is_known, is_rehearsal = plain.pop("is_known"), plain.pop("is_rehearsal")
    return {"status": "check mode" if is_rehearsal else "delivered" if is_known else "unknown", **plain}


def delivery_line(delivery: AlertDelivery) -> str:
    """For the summary and the page, after the word Alertmanager."""
    if not delivery.is_known:
        waiting = f"; {counted(delivery.waiting, 'alert')} left for the next run" if delivery.waiting else ""
        return f"unknown ({delivery.problem}){waiting}"
    line = f"{delivery.firing} firing, {delivery.sent} newly sent, {delivery.resolved} resolved"
    if delivery.is_rehearsal:
        return f"would have {line}"
    return f"{line}; a replica missed them ({delivery.problem})" if delivery.problem else line
