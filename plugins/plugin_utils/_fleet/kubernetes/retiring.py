"""Takes all that is ours off the Nodes of retired hosts. The hosts themselves may be dead."""

from __future__ import annotations

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence, Set

from ....module_utils._node.checks.registry import CHECKS
from ..inputs.times import now
from ..model.record import digest
from ..state.archive import facts_files
from ..state.folder import DamagedFileError, State
from .api import Api, connect, in_parallel
from .conditions import remove_conditions
from .nfd import NodeFeatures
from .nodes import Takeover, label_nodes, list_nodes
from .outcome import Outcome
from .settings import ClusterSettings


def likely_nodes(state: State, host: str) -> list[str]:
    """For a host whose variables left with it: its name, then the one that a kubelet would take by default."""
    return [host, *(name.lower() for name in _hostnames(state, host))]


def clear_nodes(
    settings: ClusterSettings, names: Mapping[str, Sequence[str]], in_use: Set[str], outcome: Outcome
) -> dict[str, str]:
    """``names`` has what each host's Node may be called. Gives the Node of each host that turned out to have one."""
    api = connect(settings.kubeconfig, settings.context, settings.timeout)
    nodes = list_nodes(api)
    free = nodes.keys() - in_use
    found = {host: node for host, each in names.items() if (node := next((n for n in each if n in free), None))}
    unwanted = dict.fromkeys(found.values())
    label_nodes(api, nodes, unwanted, Takeover(), outcome)
    _remove_conditions(api, unwanted, outcome)
    with outcome.attempting("NodeFeatures"):
        features = NodeFeatures(api, settings, required=False)
        features.publish(unwanted, nodes.keys(), outcome)
        if settings.nfd_groups:
            features.publish_groups(True, outcome)
    return found


def _remove_conditions(api: Api, nodes: Collection[str], outcome: Outcome) -> None:
    def remove(node: str) -> None:
        with outcome.attempting(node):
            outcome.changes.extend(filter(None, [remove_conditions(api, node, CHECKS, outcome.check_mode)]))

    in_parallel(remove, nodes)


def _hostnames(state: State, host: str) -> Iterator[str]:
    for name in facts_files(state, host):
        with contextlib.suppress(DamagedFileError):
            record = state.load(name, lambda data: digest(data.get("facts"), now()))
            if record and record.hostname:
                yield record.hostname
                return
