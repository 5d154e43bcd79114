"""Words the lists that lead the page: where the hosts' health and the schedulers disagree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ....module_utils._node.base.ordering import grouped
from ..inputs.hostlist import counted
from ..inputs.times import age
from ..model.scheduling import SCHEDULER_NAMES
from .insight.service import BlindSpot, HitWork, Mismatch
from .model import FleetReport
from .page_items import Item, Variant
from .wording import HIT, IDLE, TAKING_WORK


def service_items(report: FleetReport) -> list[Item]:
    service = report.service
    return [
        *_mismatches("fault", TAKING_WORK, service.faulty_taking_work, "Drain or cordon"),
        *_hit(service.jobs_hit),
        *_mismatches("healthy", IDLE, service.healthy_out_of_service, "Resume, if the reason no longer holds"),
        *(_blind_spot(each, report) for each in service.blind_spots),
    ]


def views_line(report: FleetReport) -> str:
    seen = ((SCHEDULER_NAMES[kind], view.seen) for kind, view in report.schedulers.items())
    return " · ".join(f"{name} answered {age(time, report.generated)} ago" for name, time in seen if time)


def _mismatches(state: str, title: str, mismatches: Sequence[Mismatch], advice: str) -> Iterator[Item]:
    alike = grouped(mismatches, _standing)
    variants = [Variant([each.host for each in same], text) for text, same in alike.items()]
    if hosts := list(dict.fromkeys(each.host for each in mismatches)):
        message, variants = (variants[0].message, []) if len(variants) == 1 else ("", variants)
        yield Item(state, title, message, hosts, advice=advice, variants=variants, joint=":")


def _standing(mismatch: Mismatch) -> str:
    standing = mismatch.standing
    state = f"{standing.state} in {SCHEDULER_NAMES[mismatch.scheduler]}"
    if mismatch.checks:
        return f"{', '.join(mismatch.checks)}; {state}"
    return f"{state}: {standing.reason}" if standing.reason else state


def _hit(hits: Sequence[HitWork]) -> Iterator[Item]:
    variants = [Variant(list(each.hosts), _work(each)) for each in hits]
    if hosts := list(dict.fromkeys(host for each in hits for host in each.hosts)):
        yield Item("fault", HIT, "", hosts, variants=variants, joint=f": {len(hits)}, on")


def _work(hit: HitWork) -> str:
    work, checks = hit.work, ", ".join(dict.fromkeys(check for each in hit.hosts.values() for check in each))
    if hit.scheduler == "kubernetes":
        return f"pod {work.id}; {checks}"
    return f"job {work.id} ({work.name}, of {work.owner}, on {counted(hit.size, 'host')}); {checks}"


def _blind_spot(spot: BlindSpot, report: FleetReport) -> Item:
    name = SCHEDULER_NAMES[spot.scheduler]
    title = f"What runs in {name}" if spot.is_only_work else name
    aside = f"last answered {age(spot.seen, report.generated)} ago" if spot.seen else "it has never answered"
    return Item("unknown", f"{title} is unknown", spot.reason, spot.hosts, aside=aside, joint=" for")
