"""This boot's events, from the kernel's ring and from the logs of the daemons that watch links and NVSwitches."""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Iterable, Iterator, Sequence

from ...machine.host import Host
from ...model.readings.clock import Clock, Memory
from ...model.readings.kernel import KernelLog, LogEvent
from ..rdma import DEVICES
from .log_events import is_cut_short, recognise
from .log_lines import Line, read_lines, wall_time

KMSG = "dev/kmsg"
# Fields that start with an underscore are the journal's own, and no sender can forge them.
JOURNAL_QUERY = (
    *("journalctl", "-b", "-q", "--no-pager", "-o", "short-monotonic", "-n", "20000"),
    *("_SYSTEMD_UNIT=systemd-networkd.service", "+", "_UID=0", "_COMM=wpa_supplicant"),
)
_SYSLOGS = ("var/log/syslog", "var/log/messages")
_FABRIC_MANAGER_LOG = "var/log/fabricmanager.log"
_LINK_KINDS = ("link-down", "link-up", "authentication-failed")
_LINK_WORDS = ("mlx5_core", "arrier", "EAP-FAILURE")
_RING_BYTES = 64 * 2**20
_TAIL_BYTES = 8 * 2**20
_MOST_ALIKE = 32
_MOST_REMEMBERED = 1024


def probe_kernel(host: Host, clock: Clock, memory: Memory) -> KernelLog:
    rows = host.log(KMSG, _RING_BYTES)
    lines = read_lines(rows or ())
    from_ring = list(_events_of_this_boot(lines, clock, "kmsg"))
    on_links, journal_problem = _link_events(host, clock)
    logged = [*from_ring, *on_links, *_switch_events(host, clock)]
    events = _merged(_recall(memory, clock), logged)
    kept = [each._asdict() for each in _bounded(events)]
    memory["kernel"] = {"time": clock.now, "uptime": clock.uptime, "events": kept}
    is_a_log = not lines or from_ring or any(line.prefix for line in lines)
    if rows is None:
        return KernelLog(events, f"/{KMSG} can't be read", journal_problem)
    is_whole = is_a_log and not any(map(is_cut_short, lines))
    return KernelLog(events, None if is_whole else f"/{KMSG} is garbled", journal_problem)


def _link_events(host: Host, clock: Clock) -> tuple[list[LogEvent], str | None]:
    """Anyone can write to syslog, so the journal comes first, and neither has a say on GPUs or PCIe."""
    has_journal = host.exists("run/systemd/journal")
    logs = [] if has_journal else _syslog(host)
    if not logs and host.entries(DEVICES):
        journal = host.run(*JOURNAL_QUERY)
        if journal.status == "ok":
            events = _events_of_this_boot(read_lines(journal.stdout.split("\n")), clock, "journal")
            return [event for event in events if event.kind in _LINK_KINDS], None
        logs = _syslog(host)
        if has_journal and not logs and journal.status not in ("absent", "unknown"):
            return [], f"journalctl {journal.problem()}"
    rows = (row for row in logs if any(word in row for word in _LINK_WORDS))
    return [event for event in _dated_events(rows, clock, "syslog") if event.kind in _LINK_KINDS], None


def _syslog(host: Host) -> list[str]:
    """The first that exists, after the one that was last rotated out of its place."""
    for path in _SYSLOGS:
        rotated, current = (host.log(name, _TAIL_BYTES, optional=True) or [] for name in (f"{path}.1", path))
        if rotated or current:
            return rotated + current
    return []


def _switch_events(host: Host, clock: Clock) -> list[LogEvent]:
    rows = (row for row in host.log(_FABRIC_MANAGER_LOG, _TAIL_BYTES, optional=True) or () if "NVSwitch" in row)
    return [event for event in _dated_events(rows, clock, "fabricmanager.log") if event.kind == "sxid"]


def _events_of_this_boot(lines: Sequence[Line], clock: Clock, log: str) -> Iterator[LogEvent]:
    """Where the uptime can't date a line, as in a copy of a log, the last line stands for the present."""
    for line in lines:
        if event := recognise(line):
            if line.uptime is not None and clock.uptime is not None:
                yield _placed(event, log, clock.uptime - line.uptime, line.uptime < clock.boot_grace)
            else:
                yield _placed(event, log, _seconds_between(line, lines[-1], clock), during_boot=False)


def _seconds_between(first: Line, last: Line, clock: Clock) -> float:
    if first.uptime is not None and last.uptime is not None:
        return last.uptime - first.uptime
    start, end = wall_time(first, clock.now), wall_time(last, clock.now)
    return 0 if start is None or end is None else end - start


def _dated_events(rows: Iterable[str], clock: Clock, log: str) -> Iterator[LogEvent]:
    """A file outlives a boot, so its lines count only with a date that lies in this one."""
    for line in read_lines(rows):
        event = recognise(line)
        time = wall_time(line, clock.now) if event else None
        if event and time is not None:
            age = clock.now - time
            if clock.uptime is None:
                yield _placed(event, log, age, during_boot=False)
            elif age <= clock.uptime:
                yield _placed(event, log, age, clock.uptime - age < clock.boot_grace)


def _placed(event: LogEvent, log: str, age: float, during_boot: bool) -> LogEvent:
    return event._replace(witness=f"{log} {event.witness}".strip(), age=max(0, age), during_boot=during_boot)


def _recall(memory: Memory, clock: Clock) -> list[LogEvent]:
    last = memory.get("kernel")
    if not last:
        return []
    passed = clock.seconds_since(last["time"], last["uptime"])
    events = (LogEvent(**fields) for fields in last["events"])
    return [each._replace(age=each.age + passed, known_for=each.known_for + passed) for each in events]


def _merged(remembered: Sequence[LogEvent], logged: Sequence[LogEvent]) -> tuple[LogEvent, ...]:
    """What the logs have forgotten, and then what they hold. A line that was seen before keeps its age."""
    places = defaultdict(list)
    for place, event in reversed(list(enumerate(remembered))):
        places[event.witness, event.stamp, event.text].append(place)
    forgotten = dict(enumerate(remembered))
    held = []
    for event in logged:
        same = places.get((event.witness, event.stamp, event.text))
        before = forgotten.pop(same.pop()) if same else event
        held.append(event._replace(age=max(event.age, before.age), known_for=before.known_for))
    return (*forgotten.values(), *held)


def _bounded(events: Sequence[LogEvent]) -> list[LogEvent]:
    """The latest of each sort, so that a flood of harmless events can't push out a fault."""
    seen: Counter[object] = Counter()
    ranked = []
    for place, event in reversed(list(enumerate(events))):
        sort = (event.kind, event.address, event.code, event.detail, event.name, event.witness)
        seen[sort] += 1
        if seen[sort] <= _MOST_ALIKE:
            ranked.append((seen[sort], place))
    return [events[place] for place in sorted(place for _rank, place in sorted(ranked)[:_MOST_REMEMBERED])]
