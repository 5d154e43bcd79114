"""Drains this node in Slurm, and resumes it. Each function returns one line that says what it did."""

from __future__ import annotations

import contextlib
import os
import time
import zlib
from typing import Mapping

from ...base.errors import RackwiseError
from ...model.verdict import Report, Verdict
from ..cache import CheckRequest
from ..config import read_config
from .drain_rules import Decision, admission, decide, most_drained, reason_for
from .hold import HoldCount
from .registry import HEALTHY
from .settings import SlurmSettings
from .slurm_nodes import Scontrol

_TIMEOUT = 10
_LONGEST_STAGGER = 2.0
_POLL_SECONDS = 0.2


def answer(report: Report, request: CheckRequest, _value: str) -> tuple[str, int]:
    node = os.environ.get("SLURMD_NODENAME") or report.node.name
    if not node:
        raise RackwiseError("SLURMD_NODENAME is not set, and the node has no name")
    settings = read_config(request.config, request.config_name).slurm
    return apply_to_slurm(report, settings, node, _TIMEOUT, request.state_dir) + "\n", HEALTHY


def apply_to_slurm(
    report: Report, settings: SlurmSettings, node: str, timeout: float, state_dir: str | None = None
) -> str:
    """``timeout`` is for all of it. Only a node that is about to drain asks about the whole cluster."""
    count = HoldCount(state_dir, settings.hold_after)
    return "; ".join([_apply(report, settings, node, timeout, count), *count.problems])


def _apply(report: Report, settings: SlurmSettings, node: str, timeout: float, count: HoldCount) -> str:
    slurm = Scontrol(settings, timeout)
    count.see(state := slurm.node(node))
    decision = decide(report.checks, state, count.worn())
    if decision.step != "drain":
        return _carry_out(decision, report.checks, slurm, settings, node, count)
    if settings.drain:
        # Slurm starts every node's check at once. Spread out, most find the limit reached and change nothing.
        time.sleep(max(0, min(_LONGEST_STAGGER, timeout / 5)) * zlib.crc32(node.encode()) / 2**32)
    try:
        return _drain_within_limit(report.checks, slurm, settings, node, count)
    except RackwiseError:
        with contextlib.suppress(RackwiseError):
            if settings.drain:
                _withdraw(slurm, node)
        raise


def release(settings: SlurmSettings, node: str, timeout: float) -> str:
    """Undo our drain, but no hold, whatever the node's health and ``settings.drain``: nothing else will."""
    slurm = Scontrol(settings, timeout)
    state = slurm.node(node)
    obstacle = state.obstacle() or (None if state.claim else "it is not drained")
    if obstacle:
        return f"left {node} alone: {obstacle}"
    slurm.resume(node)
    return f"resumed {node}: its health checks are being removed"


def _drain_within_limit(
    verdicts: Mapping[str, Verdict], slurm: Scontrol, settings: SlurmSettings, node: str, count: HoldCount
) -> str:
    """Slurm has no lock to take. So drain as pending, count again, and make it final or withdraw."""
    spare = slurm.seconds_left / 3  # enough to withdraw in
    while True:
        cluster = slurm.cluster(node, spare)
        decision = decide(verdicts, cluster[node], count.worn())
        if decision.step != "drain":  # an operator came in between
            return _carry_out(decision, verdicts, slurm, settings, node, count)
        room = admission(node, cluster, settings.max_drained_percent)
        if room == "granted":
            if cluster[node].is_pending or not settings.drain:
                return _carry_out(decision, verdicts, slurm, settings, node, count)
            slurm.drain(node, reason_for(decision.checks, verdicts, is_pending=True))
        elif room == "wait" and settings.drain and slurm.seconds_left > 1.5 * spare:
            time.sleep(_POLL_SECONDS)
        else:
            if cluster[node].is_pending and settings.drain:
                _withdraw(slurm, node)
            limit = most_drained(len(cluster), settings.max_drained_percent)
            return f"did not drain {node}: {decision.why}, but the limit of {limit} in {len(cluster)} nodes is reached"


def _withdraw(slurm: Scontrol, node: str) -> None:
    state = slurm.node(node)
    if state.is_pending and not state.obstacle():
        slurm.resume(node)


def _carry_out(
    decision: Decision,
    verdicts: Mapping[str, Verdict],
    slurm: Scontrol,
    settings: SlurmSettings,
    node: str,
    count: HoldCount,
) -> str:
    if decision.step == "leave":
        return f"left {node} alone: {decision.why}"
    if not settings.drain:
        return f"would {'resume' if decision.step == 'resume' else 'drain'} {node}, but draining is off: {decision.why}"
    if decision.step == "resume":
        slurm.resume(node)
        return f"resumed {node}: {decision.why}"
    reason = reason_for(decision.checks, verdicts, held_after=decision.held_after)
    slurm.drain(node, reason)
    if decision.held_after:  # only now, or a drain that failed would pass for one that a person has ended
        count.note_hold()
    return f"drained {node}: {reason}"
