"""``topology`` and ``report`` under real ansible-playbook, from stored records and an ibnetdiscover dump."""

from __future__ import annotations

import json
import resource
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .cpu_time import cpu_seconds, medians
from .figure import Figure
from .large_fleet import large_fleet

HOSTS = 10_000
_EMPTY_PLAY = [{"hosts": "all", "gather_facts": False, "tasks": []}]
_BOTH = [{"ansible.builtin.import_playbook": f"rackwise.fleet.{name}"} for name in ("topology", "report")]


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        tenth = _run(large_fleet(Path(small), HOSTS // 10))
        fleet = large_fleet(Path(large), HOSTS)
        ours = _run(fleet)
        baseline = sum(medians(lambda: _parse_records(fleet), lambda: fleet.run(_EMPTY_PLAY), rounds=3))
    what = f"topology and report, {HOSTS:,} hosts"
    yield Figure(what, ours, "s", "parsing the records, and an empty play", baseline, 8)
    yield Figure(what, ours, "s", f"{HOSTS // 10:,} hosts", tenth, 13)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    yield Figure("the largest process", peak, "MB", "the limit", 1000, 1)


def _run(fleet: Any) -> float:
    seconds = cpu_seconds(lambda: fleet.run(_BOTH))
    placed = fleet.stored("placements.json")["placements"]
    if not all(len(place["fabric"]) >= 2 and place["domain"] for place in placed.values()):
        raise RuntimeError("the dump or the records did not place every host")
    return seconds


def _parse_records(fleet: Any) -> None:
    for host in fleet.hosts:
        for name in ("facts.json", "health.json"):
            json.loads((fleet.state / "hosts" / host / name).read_bytes())
