"""One round: a reading, and every check's verdict on it."""

from __future__ import annotations

import time

from ..checks.registry import CHECKS
from ..machine.host import Host
from ..model.readings.clock import Clock
from ..model.readings.node import Reading
from ..model.verdict import Report, Verdict
from ..probes.identity import probe_identity
from .config import HealthConfig
from .fault_labels import fault_labels
from .history import History
from .judging import examine, sum_up
from .reader import take_reading
from .silences import apply_silences


def make_report(host: Host, clock: Clock, config: HealthConfig, history: History, before: Report | None) -> Report:
    """Updates the history."""
    started = time.monotonic()
    needs = {part for name, choice in config.checks.items() if choice.mode != "off" for part in CHECKS[name].needs}
    reading = take_reading(host, clock, needs, config.expect, history.memory)
    now = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(clock.now))
    checks = {}
    for name in CHECKS:
        verdict, last = _verdict(name, reading, config, history), before and before.checks.get(name)
        # A start in the future is from a clock that has since been set back.
        since = min(last.since or now, now) if last and last.status == verdict.status else now
        checks[name] = verdict._replace(mode=config.checks[name].mode, since=since)
    return Report(
        time=clock.now,
        duration=round(time.monotonic() - started, 3),
        interval=config.interval,
        node=probe_identity(host, reading.cpu.machine, config.node_name, clock.boot_id),
        labels=fault_labels(config.labels, config.features_dir, config.allowed_labels),
        checks=checks,
        warnings=tuple(sorted(host.warnings)),
    )


def _verdict(name: str, reading: Reading, config: HealthConfig, history: History) -> Verdict:
    check, choice = CHECKS[name], config.checks[name]
    if choice.mode == "off":
        history.faults.pop(name, None)
        return Verdict("skipped", "the check is off")
    findings = examine(check, reading, config.expect, choice.limits)
    findings = history.with_known_faults(name, repr((check.criteria(config.expect), choice.limits)), findings)
    return sum_up(apply_silences(findings, name, config.silences, reading.clock.now), check.healthy)
