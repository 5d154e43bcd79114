"""When a node is drained and resumed. Real controllers are in tests/slurm/test_health.py."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.drain_rules import (
    SlurmNode,
    admission,
    decide,
    most_drained,
    reason_for,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Verdict
from hypothesis import given
from hypothesis import strategies as st
from support.reports import PASS, UNKNOWN, fault

OURS = "rackwise: GpuEcc [broken]"
PENDING = "rackwise pending: GpuEcc [broken]"


def node(state, reason=""):
    return SlurmNode(tuple(state.split("+")), reason)


@pytest.mark.parametrize(
    ("state", "reason", "on_fault", "on_pass"),
    [
        ("IDLE", "", "drain", "leave"),
        ("ALLOCATED+COMPLETING", "", "drain", "leave"),
        ("MIXED+RESERVED", "", "drain", "leave"),
        ("IDLE+PLANNED", "", "drain", "leave"),
        ("IDLE", OURS, "drain", "leave"),
        ("IDLE+DRAIN", OURS, "leave", "resume"),
        ("IDLE+DRAIN", f"{OURS} : reboot issued", "leave", "resume"),
        ("ALLOCATED+DRAIN", OURS, "leave", "resume"),
        ("DOWN+DRAIN", OURS, "leave", "resume"),
        ("IDLE+DRAIN+MAINTENANCE+RESERVED", OURS, "leave", "resume"),
        ("IDLE+DRAIN", PENDING, "drain", "resume"),
        ("IDLE+DRAIN", "", "leave", "leave"),
        ("IDLE+DRAIN", "new cable", "leave", "leave"),
        ("IDLE+DRAIN", "rackwise: testing it", "leave", "leave"),
        ("IDLE+DRAIN", f"{OURS} keep for [ticket]", "leave", "leave"),
        ("DOWN", OURS, "leave", "leave"),
        ("DOWN", "Node unexpectedly rebooted", "leave", "leave"),
        ("IDLE+MAINTENANCE+RESERVED", "", "leave", "leave"),
        *[
            (state, reason, "leave", "leave")
            for flag in ("FAIL", "REBOOT_REQUESTED", "REBOOT_ISSUED", "POWER_DOWN", "POWERING_UP", "INVALID_REG")
            for state, reason in ((f"IDLE+{flag}", ""), (f"IDLE+DRAIN+{flag}", OURS))
        ],
    ],
)
def test_each_state(state, reason, on_fault, on_pass):
    assert [decide({"GpuEcc": each}, node(state, reason)).step for each in (fault(), PASS)] == [on_fault, on_pass]


@pytest.mark.parametrize("verdict", [UNKNOWN, fault(mode="report-only")])
def test_what_cannot_drain_cannot_resume_either(verdict):
    assert decide({"GpuEcc": verdict}, node("IDLE")).step == "leave"
    assert decide({"GpuEcc": verdict}, node("IDLE+DRAIN", OURS)).step == "leave"


@pytest.mark.parametrize(
    "verdicts",
    [
        {"GpuEcc": PASS, "GpuBus": UNKNOWN, "GpuXid": fault(mode="report-only")},
        {"GpuEcc": Verdict("warn", "silenced")},
        {"GpuEcc": Verdict("skipped", "off")},
        {},
    ],
)
def test_only_the_named_checks_hold_a_resume_back(verdicts):
    assert decide(verdicts, node("IDLE+DRAIN", OURS)).step == "resume"


@pytest.mark.parametrize(("first", "named"), [(PASS, ("GpuBus",)), (UNKNOWN, ("GpuEcc", "GpuBus"))])
def test_a_new_fault_joins_those_that_have_not_cleared(first, named):
    decision = decide({"GpuBus": fault(), "GpuEcc": first}, node("IDLE+DRAIN", OURS))
    assert (decision.step, decision.checks) == ("reword", named)


@given(st.text() | st.just("x] [" * 300))
def test_a_reason_is_short_plain_and_ours_whatever_a_device_said(message):
    reason = reason_for(("GpuEcc",), {"GpuEcc": fault(message=message)})
    assert node("IDLE+DRAIN", reason).claim == (("GpuEcc",), False)
    assert len(reason.encode("ascii")) <= 255
    assert reason.isprintable()
    assert not set(reason) & set("\"'|=%\\")


@pytest.mark.parametrize(("size", "percent", "most"), [(100, 10, 10), (29, 10, 2), (4, 10, 1), (4, 0, 0), (4, 100, 4)])
def test_the_limit_rounds_down_but_not_to_nothing(size, percent, most):
    assert most_drained(size, percent) == most


def test_only_our_own_drains_count():
    cluster = {"a": node("IDLE"), "b": node("IDLE+DRAIN", "new cable"), "c": node("IDLE", OURS)}
    assert admission("a", cluster, 10) == "granted"
    assert admission("a", {**cluster, "d": node("IDLE+DRAIN", OURS)}, 10) == "refused"


@given(st.randoms(use_true_random=False), st.integers(1, 5))
def test_nodes_in_any_interleaving_fill_the_limit_and_never_pass_it(random, limit):
    cluster = {f"n{number}": node("IDLE") for number in range(10)}
    views = dict.fromkeys(cluster)  # what each unfinished node has read and not yet acted on
    while views:
        for name in random.sample(list(views), len(views)):
            view, views[name] = views[name], None
            if view is None:
                views[name] = dict(cluster)
                continue
            answer = admission(name, view, limit * 10)
            if answer == "granted" and not view[name].is_pending:
                cluster[name] = node("IDLE+DRAIN", PENDING)
            elif answer != "wait":
                cluster[name] = node("IDLE+DRAIN", OURS) if answer == "granted" else node("IDLE")
                del views[name]
            elif random.random() < 0.5:  # falls out of step with the others
                views[name] = dict(cluster)
    assert sum(each.reason == OURS for each in cluster.values()) == limit
