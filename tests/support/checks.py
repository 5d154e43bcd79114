"""Runs single checks on synthetic machines and captures."""

import tempfile
from dataclasses import replace
from pathlib import Path

from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.shapes import read_expect
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.judging import examine, sum_up
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.reader import read_clock, take_reading
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host

NOW = 1_800_000_000


def judge(check, machine, expect=None, *, memory=None, now=NOW, timeout=20, **limits):
    """``machine`` is a Machine or a root. Pass one ``memory`` dictionary to several calls for a history."""
    with tempfile.TemporaryDirectory() as folder:
        host = Host(str(machine if isinstance(machine, Path) else machine.write(Path(folder))), timeout)
        expected = read_expect(expect or {}, "expect")
        reading = take_reading(
            host, read_clock(host, now, 600), check.needs, expected, {} if memory is None else memory
        )
    verdict = sum_up(examine(check, reading, expected, replace(check.limits, **limits)), check.healthy)
    assert "rackwise failed" not in verdict.message
    return verdict
