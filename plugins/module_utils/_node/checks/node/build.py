"""NodeBuild: the node has the parts and the versions that were ordered."""

from __future__ import annotations

from typing import Iterator

from ...model.readings.node import Reading
from ...model.verdict import Finding
from ..check import Check, NoLimits, accelerator, cleared, if_passing, skipped
from ..declared.addresses import NO_ADDRESS
from ..declared.as_built import adapter_entity
from ..declared.comparing import compare_build
from ..declared.comparison import BuildComparison
from ..expect import Expect, declared_build


def _judge(reading: Reading, expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    if not declared_build(expect):
        yield skipped("no build is declared")
        return
    compared = list(compare_build(reading.build, expect))
    yield from (_finding(each, reading.clock.is_booting) for each in compared)
    keys = dict.fromkeys(each.key for each in compared if each.status == "pass")
    yield if_passing(f"Node is as ordered in {', '.join(keys)}")
    # An earlier round may have taken a spare port for a rail, or a display card for a GPU.
    for device in reading.rdma.devices:
        yield from (cleared(adapter_entity(device, port)) for port in (None, *(each.number for each in device.ports)))
    yield from (cleared(accelerator(card)) for card in (reading.build.gpu.display_cards if reading.build.gpu else ()))


def _finding(each: BuildComparison, is_booting: bool) -> Finding:
    """Only an address may still be on its way after a boot."""
    if is_booting and each.found == NO_ADDRESS:
        return Finding(
            "unknown", f"{each.message}, but the node has only just booted", "none", each.device, aspect=each.key
        )
    return Finding(each.status, each.message, each.action, each.device, aspect=each.key)


CHECK = Check(
    "NodeBuild",
    "Node is as ordered",
    _judge,
    NoLimits(),
    needs=("build",),
    criteria=lambda expect: (expect, declared_build(expect)),
)
