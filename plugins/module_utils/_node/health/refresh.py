"""Makes a round under the lock, keeps it, and publishes it."""

from __future__ import annotations

import time
from typing import Mapping

from ..base.errors import RackwiseError
from ..base.values import as_mapping
from ..machine.host import Host
from ..machine.tools import LiveTools
from ..model.verdict import Report, Verdict, plain_report, restore_report
from .cache import DEFAULT_CONFIG, VERDICTS_FILE, CheckRequest, cached_report, fresh_report, last_report, load_config
from .carrying import CarriedHistory
from .config import HealthConfig, longest_round, read_config, tool_budget
from .history import restore_history
from .known_faults import held_fault
from .one_round import make_report
from .outputs.registry import output_files
from .reader import read_clock
from .state import BusyError, NodeState

HISTORY_FILE = "history.json"


def refresh(request: CheckRequest, *, read_only: bool = False, carried: CarriedHistory | None = None) -> Report:
    """A read-only round uses the history, and writes nothing. Without a state folder nothing is published."""
    config, asked = read_config(request.config, request.config_name), time.time()
    read_only = read_only or _is_superseded(request)
    state = NodeState(request.state_dir, read_only=read_only)
    try:
        with state.lock(longest_round(config.timeout)):
            return _made_meanwhile(request, asked) or _run(request, config, state, read_only, carried)
    except BusyError as error:
        last = last_report(request)
        if last is None:
            raise
        return last._replace(checks={name: _outdated(verdict, str(error)) for name, verdict in last.checks.items()})


def inquire(
    installed: CheckRequest, overrides: Mapping[str, object], *, read_only: bool, carried: CarriedHistory | None = None
) -> Report:
    """For Ansible. Only the installed config uses the cache: a trial must not drain a node, or set a metric."""
    name, cached = installed.config_name, cached_report(installed)
    wanted = {**as_mapping(installed.config, name), **overrides}
    if cached and read_config(wanted, name) == read_config(installed.config, name):
        return fresh_report(installed) or refresh(installed, read_only=read_only)
    return refresh(installed._replace(config=wanted, max_age=0), read_only=True, carried=carried)


def _is_superseded(request: CheckRequest) -> bool:
    """Whether the role has changed or removed the installed config since this round read it."""
    try:
        return request.config_name == DEFAULT_CONFIG and load_config(DEFAULT_CONFIG) != request.config
    except RackwiseError:
        return True


def _made_meanwhile(request: CheckRequest, asked: float) -> Report | None:
    """NPD starts all its rules at once, and the first one's round serves the rest however long it took."""
    last = last_report(request) if request.max_age != 0 else None
    return last if last and asked <= last.time + last.duration <= time.time() else fresh_report(request)


def _run(
    request: CheckRequest, config: HealthConfig, state: NodeState, read_only: bool, carried: CarriedHistory | None
) -> Report:
    tools = LiveTools(config.timeout, budget=tool_budget(config.timeout), root=request.root)
    host = Host(request.root, config.timeout, tools)
    clock = read_clock(host, time.time(), config.boot_grace)
    history = restore_history(state.read(HISTORY_FILE), [host.root, clock.boot_id])
    cached = state.read(VERDICTS_FILE)
    before = restore_report(cached["report"]) if cached else None
    carried = None if history.memory else carried  # the node's own history comes first
    if carried:
        history.memory = carried.recall(history.boot, host.warn)
    report = make_report(host, clock, config, history, before)
    if carried:
        carried.keep(history, report)
    if _is_superseded(request):  # it would bring back files that the role has removed
        return report
    state.write(HISTORY_FILE, vars(history))
    kept: dict[str, object] = {"key": request.key, "report": plain_report(report)}
    problems: list[str] = []
    if not read_only and request.state_dir is not None:
        # Events come before the verdicts are kept, so that a round that is killed may repeat one but loses none.
        announced = cached.get("announced", cached["report"]) if cached else None
        last = restore_report(announced) if announced else None
        for name, output in output_files().items():
            try:
                if path := getattr(config.outputs, name):
                    output.write(path, report, last)
            except RackwiseError as error:  # one output's failure stops no other
                problems.append(str(error))
                if output.announces_changes:
                    kept["announced"] = announced
    state.write(VERDICTS_FILE, kept)
    return report._replace(warnings=(*report.warnings, *state.warnings, *problems))


def _outdated(verdict: Verdict, reason: str) -> Verdict:
    unread = verdict if verdict.status == "skipped" else Verdict("unknown", reason, mode=verdict.mode)
    return held_fault(verdict, unread.status) or unread
