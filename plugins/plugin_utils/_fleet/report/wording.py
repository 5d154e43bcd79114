"""Words that the page, the summary and the exports share."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence

from ....module_utils._node.base.ordering import most_common
from ..inputs.hostlist import abridge
from .model import HostFinding, Problem

_FURTHER_DEVICES = re.compile(r"(^|; ) and [0-9]+ more: ")


def cause_of(problem: Problem) -> str:
    """Only the wiring shows that a name is a switch's. Any other may be one that we gave to a group of them."""
    incident, switches = problem.incident, problem.switches
    if incident.scope == "host":
        return ""
    if len(switches) == 1:
        return f"leaf switch {switches[0]}"
    if switches:
        return f"leaf switches {abridge(switches, 3)}"
    return f"{'leaf group' if problem.is_leaf_group else incident.scope.replace('_', '-')} {incident.name}"


def shared_message(findings: Collection[HostFinding]) -> str:
    """What is true of all the hosts. It names a device only if each of them does."""
    messages: Sequence[str] = [each.message for each in findings]
    if len(set(messages)) > 1:
        messages = [_without_devices(each) for each in findings]
    commonest = most_common(messages) or ""
    return f"varies by host, such as: {commonest}" if len(set(messages)) > 1 else commonest


def _without_devices(finding: HostFinding) -> str:
    message = finding.message
    for name in sorted(map(str, finding.devices), key=len, reverse=True):
        message = message.replace(f"{name}: ", "").replace(f"{name}, ", "").replace(f"{name} and ", " and ")
    return _FURTHER_DEVICES.sub(r"\1", message)
