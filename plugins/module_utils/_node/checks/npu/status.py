"""NpuStatus: each NPU's driver calls it ready."""

from __future__ import annotations

import re
from typing import Iterator

from ...model.readings.node import Reading
from ...model.readings.npu import NpuState
from ...model.verdict import Entity, Finding
from ..check import Check, NoLimits, about, accelerator, cleared, fault, fault_if, passed, skipped, unknown, warning
from ..expect import Expect

_READY = ("normal", "ready", "operational")
_PASSING = re.compile(r"busy|init|probing|in reset|in device creation")
_BROKEN = re.compile(r"fault|fail|error|hang|abnormal|finish|disabled|needs reset|malfunction")
# Rebellions is renumbering its states. Zero is ready in both orders, and these are stages on the way to it.
_PASSING_NUMBERS = (1, 2)


def _judge(reading: Reading, _expect: Expect, _limits: NoLimits) -> Iterator[Finding]:
    npus = {npu.address: npu for npu in reading.npu.devices}
    if not reading.npu_health.states:
        yield skipped("no NPU is served by a driver that reports its status" if npus else "no NPU was found")
    for state in reading.npu_health.states:
        npu = npus.get(state.address or "")
        entity = accelerator(npu) if npu else Entity("npu", state.address, state.name)
        yield from _status(state, entity)
        if state.number is not None:
            yield cleared(entity, "number")
        if state.address and state.name and not state.problem:  # an earlier round may have known only its name
            yield cleared(Entity("npu", name=state.name))
        if npu and npu.family == "ATOM" and state.performance_state:  # REBEL has another table, in which P10 is idle
            hangs = fault("hangs (P12)", "reset", entity, "P12")
            yield from fault_if(state.performance_state == "P12", "performance", hangs)
            if state.performance_state == "P10":
                yield warning("is throttled by heat (P10)", "inspect", entity, "P10")


def _status(state: NpuState, entity: Entity) -> Iterator[Finding]:
    """The vendor's word for a state outranks what its number suggests."""
    text = (state.text or "").lower()
    if _BROKEN.search(text):
        yield fault(f"its status is {state.text}", "reset", entity)
    elif _PASSING.search(text):
        yield warning(f"is not ready yet ({state.text})", entity=entity)
    elif state.number:
        message, code = f"is not ready (status {state.number})", str(state.number)
        is_passing = state.number in _PASSING_NUMBERS
        found = warning(message, "watch", entity, code) if is_passing else fault(message, "reset", entity, code)
        yield about("number", found)
    elif text and text not in _READY:
        yield unknown(f"its status {state.text!r} is not a known one", entity)
    yield unknown(state.problem, entity) if state.problem else passed(entity)


CHECK = Check("NpuStatus", "All NPUs are ready", _judge, NoLimits(), needs=("npu", "npu_health"), waits_for_links=True)
