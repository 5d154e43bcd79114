"""The part of RdmaLink that judges what mlxlink says of an active port."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from ...base.settings import setting
from ...base.values import as_int, as_number
from ...model.readings.fabric import Link, Signal
from ...model.verdict import Entity, Finding
from ..check import about, cleared, fault, fault_if, unknown, warning

_BAD_SIGNAL_OPCODE = "15"


@dataclass(frozen=True)
class Limits:
    width: int = setting(1, as_int)  # the fewest lanes
    effective_ber: float = setting(1e-12, as_number)  # after error correction; above it is a fault
    raw_ber: float = setting(1e-5, as_number)  # before error correction; above it is a warning
    bad_signal_ber: float = setting(1e-7, as_number)  # below this raw rate, "bad signal integrity" only warns


def judge_signal(link: Link, entity: Entity, limits: Limits, is_declared: bool) -> Iterator[Finding]:
    if link.signal and link.signal.state.lower() != "active":
        report = fault if is_declared else warning
        yield about("signal", report(f"mlxlink finds it in state {link.signal.state}", "check-link", entity))
    elif link.signal:
        yield from _signal(link.signal, entity, limits)
    if link.problem:
        yield about("signal", unknown(link.problem, entity))
    if link.signal:
        yield cleared(entity, "signal")


def _signal(signal: Signal, entity: Entity, limits: Limits) -> Iterator[Finding]:
    if signal.issue:
        is_bad_signal = signal.opcode == _BAD_SIGNAL_OPCODE or "bad signal integrity" in signal.issue.lower()
        is_mild = is_bad_signal and signal.raw_ber is not None and signal.raw_ber < limits.bad_signal_ber
        report = warning if is_mild else fault
        yield about("signal", report(f"mlxlink reports {signal.issue}", "check-link", entity, signal.opcode))
    if signal.effective_ber is not None:
        too_high = fault(f"its effective bit error rate is {signal.effective_ber:g}", "check-link", entity)
        yield from fault_if(signal.effective_ber > limits.effective_ber, "error rate", too_high)
    if signal.raw_ber is not None and signal.raw_ber > limits.raw_ber:
        yield warning(f"its raw bit error rate is {signal.raw_ber:g}", entity=entity)
