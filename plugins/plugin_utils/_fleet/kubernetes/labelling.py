"""Gives the hosts of a run their labels, on the Nodes themselves or through NFD."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.features.files import is_refused_by_nfd
from ....module_utils._node.labels.syntax import Labels
from ....module_utils._node.model.facts.node import NodeFacts
from ..inputs.declaring import PREFIX
from ..inputs.hostlist import abridge
from ..inputs.times import now
from ..inputs.variables import Variables
from ..labels.node_labels import label_files, uncertain_labels
from ..labels.topology_labels import Schemes, label_schemes
from ..state.folder import State
from ..state.holding import still_held
from ..topology.locating import Fleet, labels_of
from .api import Api
from .nfd import Features, NodeFeatures, places_of
from .nodes import Node, Takeover, label_nodes
from .outcome import Outcome


@dataclass(frozen=True)
class ClusterHost:
    name: str
    node: str
    is_absent: bool = False
    labels: Labels | None = None  # of its hardware and its site; None without a record
    uncertain: tuple[str, ...] = ()  # how the keys start that a failed probe may have lost
    schemes: Schemes = ()


def describe_host(name: str, node: str, variables: Variables, facts: NodeFacts | None) -> ClusterHost:
    if facts is None:
        return ClusterHost(name, node)
    labels = {key: value for file in label_files(variables, facts).values() for key, value in file.items()}
    uncertain = tuple(start for starts in uncertain_labels(variables, facts).values() for start in starts)
    return ClusterHost(name, node, labels=labels, uncertain=uncertain, schemes=label_schemes(variables))


@dataclass(frozen=True)
class Labelling:
    api: Api
    variables: Variables
    nodes: Mapping[str, Node]
    fleet: Fleet
    takeover: Takeover
    state: State
    outcome: Outcome

    def publish(self, hosts: Sequence[ClusterHost]) -> set[str]:
        """Returns the Nodes that have anything of ours afterwards."""
        route, outcome = self.variables.kubernetes_labels, self.outcome
        uses_nfd = route == "nfd" or self.variables.kubernetes_nfd_groups
        features = NodeFeatures(self.api, self.variables, uses_nfd and not all(host.is_absent for host in hosts))
        wanted = self._wanted(self._labellable(hosts, route != "none" or uses_nfd), features.by_node)
        through_nfd = {
            node: each._replace(labels=each.labels if route == "nfd" else {}) if each and uses_nfd else None
            for node, each in wanted.items()
        }
        features.publish(through_nfd, self.nodes.keys(), outcome)
        # A node whose NodeFeature was refused must not lose the labels that it was to replace.
        failed = {subject.removeprefix("NodeFeature/rackwise-") for subject, _cause in outcome.failures}
        direct = {
            node: None if each is None else each.labels if route == "nodes" else {}
            for node, each in wanted.items()
            if route == "nodes" or node not in failed
        }
        keys = {key for each in through_nfd.values() if each for key in each.labels}
        # Removing topograph's keys must not strip those that NFD sets for us.
        takeover = self.takeover._replace(spared={*self.takeover.spared, *keys})
        label_nodes(self.api, self.nodes, direct, takeover, outcome)
        with outcome.attempting("NodeFeatureGroups"):
            features.publish_groups(self.variables.kubernetes_nfd_groups, outcome)
        for key in sorted(filter(is_refused_by_nfd, keys)):
            outcome.warnings.append(f"NFD drops {key} unless its extraLabelNs setting allows that namespace")
        return {*features.by_node, *(name for name, node in self.nodes.items() if direct.get(name, node.our_keys))}

    def _labellable(self, hosts: Sequence[ClusterHost], needs_records: bool) -> list[ClusterHost]:
        present = [host for host in hosts if not host.is_absent and needs_records]
        nameless = [host.node for host in present if host.node not in self.nodes]
        unknown = [host.name for host in present if host.node in self.nodes and host.labels is None]
        problems = []
        if nameless:
            problems.append(f"the cluster has no Node called {abridge(nameless)}; see {PREFIX}kubernetes_name")
        if unknown:
            problems.append(
                f"the labels of {abridge(unknown)} stay as they are, since there is no record; "
                "run the playbook rackwise.fleet.discover first"
            )
        if problems and len(nameless) + len(unknown) == len(hosts):
            raise RackwiseError("; ".join(problems))
        self.outcome.warnings += problems
        without_record = set(unknown)
        return [host for host in hosts if host.node in self.nodes and host.name not in without_record]

    def _wanted(self, hosts: Sequence[ClusterHost], published: Mapping[str, Features]) -> dict[str, Features | None]:
        undecided = {member.name for member in self.fleet.members if member.record and not member.record.domain_known}
        wanted: dict[str, Features | None] = {}
        held, hours, time = [], self.variables.kubernetes_hold_hours, now()
        for host in hosts:
            located = self.fleet.located.get(host.name)
            labels = {**(host.labels or {}), **(labels_of(located, host.schemes) if located else {})}
            places = places_of(located.placement) if located else {}
            if prefixes := still_held(self.state, host.name, host.uncertain, hours, time):
                last = published.get(host.node, Features({}, {}))
                lost_domain = host.name in undecided and not (located and located.placement.domain)
                domain_keys = tuple(key for each in host.schemes for key in (each.domain, each.sub_domain) if key)
                starts = prefixes + (domain_keys if lost_domain else ())
                kept = _starting(last.labels | self.nodes[host.node].ours, starts)
                held += [host.name] if kept.keys() - labels.keys() else []
                labels = kept | labels
                places = _starting(last.places, ("accelerator-",) if lost_domain else ()) | places
            wanted[host.node] = None if host.is_absent else Features(labels, places)
        if held:
            self.outcome.warnings.append(
                f"a probe failed on {abridge(held)}; its last labels are kept for up to "
                f"{hours} hours ({PREFIX}kubernetes_hold_hours)"
            )
        return wanted


def _starting(labels: Labels, starts: tuple[str, ...]) -> Labels:
    return {key: value for key, value in labels.items() if key.startswith(starts)}
