"""Makes a round, keeps it, and publishes it. The caller holds the lock."""

from __future__ import annotations

import time

from ..base.errors import RackwiseError
from ..base.timeouts import tool_budget
from ..machine.host import Host
from ..machine.tools import LiveTools
from ..model.verdict import Report, plain_report, restore_report
from .cache import VERDICTS_FILE, CheckRequest, is_superseded
from .carrying import CarriedHistory
from .config import read_config
from .history import restore_history
from .journal import keep_journal
from .one_round import make_report
from .outputs.registry import output_files
from .reader import read_clock
from .state import NodeState

HISTORY_FILE = "history.json"


def make_and_keep(request: CheckRequest, state: NodeState, read_only: bool, carried: CarriedHistory | None) -> Report:
    config = read_config(request.config, request.config_name)
    tools = LiveTools(config.timeout, budget=tool_budget(config.timeout), root=request.root)
    host = Host(request.root, config.timeout, tools)
    clock = read_clock(host, time.time(), config.boot_grace)
    history = restore_history(state.read(HISTORY_FILE), [host.root, clock.boot_id])
    cached = state.read(VERDICTS_FILE)
    before = restore_report(cached["report"]) if cached else None
    carried = None if history.memory else carried  # the node's own history comes first
    if carried:
        history.memory = carried.recall(history.boot, host.warn)
    report = make_report(host, clock, config, history, before, request.declared_in)
    if carried:
        carried.keep(history, report)
    if is_superseded(request):  # it would bring back files that the role has removed
        return report
    state.write(HISTORY_FILE, vars(history))
    keep_journal(state, report, request.root)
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
