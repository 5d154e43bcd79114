"""The part of RdmaLink that judges what mlxlink says of an active port."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterator

from ...base.parsing import attempt, natural
from ...base.settings import setting
from ...base.values import as_int, as_number
from ...model.readings.fabric import Link, Signal
from ...model.verdict import Entity, Finding
from ..check import about, cleared, fault, fault_if, unknown, warning

# From monitor_opcode, in mstflint's table of registers. Those that give no diagnosis never get here.
_BAD_SIGNAL = {15, 17, 42, 48, 49, 52}
_FAILURES = {
    *(5, 6, 7, 8, 62, 63, 64, 65, 66),  # link training
    *(9, 10, 11, 12, 13),  # the two ends don't match
    *(14, 56, 57, 70),  # a remote fault, lanes out of step, no signal, too many errors
    *(18, 19, 22, 23, 50, 55),  # internal errors
    *(1026, 1030, 1031, 1032, 1035),  # the module's bus is stuck, or it is hot, shorted or denied power
    *(1042, 1047, 1048, 1050, 1051, 1052, 1053),  # its state machines, its boot
    *range(1055, 1064),  # an external laser
}
# The rest only warn, as do opcodes newer than the table. A link that is active can have them by choice:
# - commands: 1, 1033, 1034, 1036, 1054
# - negotiation, which a forced speed does without: 2-4, 38, 39, 60, 69
# - a cable that is not listed, or not recognised: 16, 24-32, 1024, 1025, 1027-1029
# - a lower speed, which the declared rate judges: 34, 35, 1043-1046
# - the power that the PCIe slot advertises: 1040
_LEAST_MINUTES = 5  # one burst of errors makes a shorter measurement look bad


@dataclass(frozen=True)
class Limits:
    width: int = setting(1, as_int)  # the fewest lanes
    effective_ber: float = setting(1e-12, as_number)  # as applications see it; above it is a fault
    raw_ber: float = setting(1e-5, as_number)  # before error correction; above it is a warning
    bad_signal_ber: float = setting(1e-7, as_number)  # below this raw rate, "bad signal integrity" only warns


def judge_signal(link: Link, entity: Entity, limits: Limits, is_declared: bool) -> Iterator[Finding]:
    """A bond's members have aspects of their own, so that a good one does not clear another's fault."""
    for signal in link.signals:
        for found in _judge_cable(signal, entity, limits, is_declared):
            if signal.member:
                message = found.message and f"{signal.member}: {found.message}"
                yield found._replace(message=message, aspect=f"{found.aspect} of {signal.member}")
            else:
                yield found


def _judge_cable(signal: Signal, entity: Entity, limits: Limits, is_declared: bool) -> Iterator[Finding]:
    if signal.state and signal.state.lower() != "active":
        report = fault if is_declared else warning
        yield about("signal", report(f"{signal.tool} finds it in state {signal.state}", "check-link", entity))
    else:
        if signal.issue:
            report = fault if _is_serious(signal, limits) else warning
            yield about("signal", report(f"{signal.tool} reports {signal.issue}", "check-link", entity, signal.opcode))
        yield from _error_rates(signal, entity, limits)
    yield about("signal", unknown(signal.problem, entity)) if signal.problem else cleared(entity, "signal")


def _is_serious(signal: Signal, limits: Limits) -> bool:
    opcode = attempt(natural, signal.opcode)
    if opcode in _BAD_SIGNAL or "bad signal integrity" in (signal.issue or "").lower():
        return signal.raw_ber is None or signal.raw_ber >= limits.bad_signal_ber
    return opcode is None or opcode in _FAILURES


def _error_rates(signal: Signal, entity: Entity, limits: Limits) -> Iterator[Finding]:
    """The rate that applications see decides. The errors of a short measurement are spread over a longer one."""
    has_symbol_rate = signal.symbol_ber is not None
    name, rate = ("symbol", signal.symbol_ber) if has_symbol_rate else ("effective", signal.effective_ber)
    if rate is not None:
        message = f"its {name} bit error rate is {rate:g}"
        # The tool rounds to a tenth of a minute.
        share = 1 if signal.minutes is None else min(1, max(signal.minutes, 0.05) / _LEAST_MINUTES)
        if rate * share <= limits.effective_ber < rate:
            yield warning(f"{message}, but over only {signal.minutes:g} min", entity=entity)
        else:
            yield from fault_if(rate > limits.effective_ber, "error rate", fault(message, "check-link", entity))
    if has_symbol_rate and (signal.effective_ber or 0) > limits.effective_ber:
        yield warning(f"its effective bit error rate is {signal.effective_ber:g}", entity=entity)
    if (signal.raw_ber or 0) > limits.raw_ber:
        yield warning(f"its raw bit error rate is {signal.raw_ber:g}", entity=entity)
