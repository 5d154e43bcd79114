"""Gathers each node's facts and keeps them on the control node."""

from __future__ import annotations

from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.decode import read_facts
from ..inputs.hostlist import abridge
from ..inputs.variables import Variables
from ..labels.node_labels import label_files
from ..report.stats import some_hosts
from ..report.summary import device_lines
from ..state.changes import record_changes
from ..state.facts import load_facts, store_labels, store_record
from ..state.folder import State, host_file
from ..state.lldp import forget_lldp, store_lldp
from ..topology.fabric.scanning import RunModule, scan_fabrics
from .one_node import ANSWERED, DISCOVERY, UNREACHABLE, ask, facts_arguments, noting_answer, on_a_node, probe_arguments
from .summing_up import note_summary
from .task import Result, Task
from .whole_fleet import counted_hosts


@on_a_node
def record_facts(task: Task) -> Result:
    host, variables = task.host, task.variables
    with noting_answer(task, DISCOVERY):
        result, state = ask(task, "node_facts", facts_arguments(task)), task.state
        facts = read_facts(result["ansible_facts"])
        with state.locked(host_file(host, "")):  # or two runs would each add to the same history
            record_changes(state, host, load_facts(state, host), facts, variables.history_days)
            store_record(state, host, facts)
            store_labels(state, host, label_files(variables, facts))
        scan_fabrics(host, facts, variables, state, task.notes, task.run_module)
        record_neighbours(host, facts, variables, state, task.run_module)
    return result


def record_neighbours(host: str, facts: NodeFacts, variables: Variables, state: State, run_module: RunModule) -> None:
    """Asks a host that has ``rackwise_lldp`` on, and forgets the answer of one that has it off."""
    if variables.lldp:
        answer = run_module("lldp_info", probe_arguments(variables))
        if answer.get("neighbours") is None:
            state.warnings.append(f"{host}: {answer.get('problem')}, so its LLDP neighbours stay as last recorded")
        else:
            store_lldp(state, host, answer["neighbours"], variables.lldp_interfaces, facts)
    elif variables.lldp is not None:
        forget_lldp(state, host)


def count_answers(task: Task) -> Result:
    answers = {host: task.notes.get(DISCOVERY, host) for host in counted_hosts(task)}
    unreachable = [host for host, answer in answers.items() if answer == UNREACHABLE]
    failed = [host for host, answer in answers.items() if answer not in (ANSWERED, UNREACHABLE)]
    counts = {"hosts": len(answers), "described": len(answers) - len(unreachable) - len(failed)}
    lines = [f"{counts['described']} of {counts['hosts']} described in this run"]
    lines += [f"{len(silent)} gave no answer: {abridge(silent)}"] if (silent := unreachable + failed) else []
    note_summary(task, "discover", {"Hosts": [*lines, *device_lines(task.scopes.network_devices)]})
    return task.stats("discover", {**counts, "unreachable": some_hosts(unreachable), "failed": some_hosts(failed)})
