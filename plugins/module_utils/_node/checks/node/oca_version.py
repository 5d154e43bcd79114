"""OcaVersion: Oracle's cloud agent is recent enough to configure the RDMA network."""

from __future__ import annotations

import re
from typing import Iterator

from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, fault, passed, skipped, unknown, warning
from ..expect import Expect
from ..shapes import OLDEST_AGENT


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    agent, oldest = reading.agent, expect.oca.version or OLDEST_AGENT
    newest = max(agent.versions, key=_numbers, default=None)
    if not agent.applies:
        yield skipped("the node is not on Oracle Cloud")
    elif agent.problem:
        yield unknown(agent.problem)
    elif newest is None:
        yield (fault if expect.oca.version else warning)("Oracle Cloud Agent is not installed", "fix-software")
    elif _numbers(newest) < _numbers(oldest):
        yield fault(f"Oracle Cloud Agent {newest} needs to be updated to {oldest} or higher", "fix-software")
    else:
        yield passed()


def _numbers(version: str) -> list[int]:
    """The leading numbers, without final zeros: 1.39 is 1.39.0, and so is its build 1.39.0-7."""
    numbers = [int(part) for part in re.split(r"[^0-9.]", version)[0].split(".") if part]
    while numbers and not numbers[-1]:
        numbers.pop()
    return numbers


CHECK = Check("OcaVersion", "OCA version is up to date", _judge, NoLimits(), needs=("agent",), enforcing=True)
