"""Node Feature Discovery's objects: a NodeFeature for each node, and a NodeFeatureGroup for each switch or domain."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from typing import NamedTuple

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.labels.syntax import MAX_NAME_LENGTH, Labels
from ..inputs.variables import Variables
from ..labels.topology_labels import label_value
from ..model.placement import Placement
from .api import Api, Document
from .objects import Resource, checksum, list_ours, synchronise
from .outcome import Outcome

_PROVIDER = "Node Feature Discovery"
FEATURE = Resource("nfd.k8s-sigs.io/v1alpha1", "NodeFeature", "nodefeatures", _PROVIDER)
GROUP = Resource("nfd.k8s-sigs.io/v1alpha1", "NodeFeatureGroup", "nodefeaturegroups", f"{_PROVIDER} 0.16 or later")
NODE_NAME = "nfd.node.kubernetes.io/node-name"
TOPOLOGY = "rackwise.topology"


class Features(NamedTuple):
    labels: Labels
    places: Labels


def places_of(placement: Placement) -> Labels:
    places = {
        **{f"fabric-tier-{tier}": switch for tier, switch in enumerate(placement.fabric)},
        "accelerator-domain": placement.domain,
        "accelerator-sub-domain": placement.sub_domain,
        "rack": placement.rack,
    }
    return {element: label_value(name) for element, name in places.items() if name}


class NodeFeatures:
    def __init__(self, api: Api, variables: Variables, required: bool) -> None:
        self._api, self._namespace = api, variables.kubernetes_nfd_namespace
        self._live = list_ours(api, FEATURE.within(self._namespace), required=required)
        self.by_node = {_node_of(document): _features_of(document) for document in self._live.values()}

    def publish(self, wanted: Mapping[str, Features | None], nodes: Set[str], outcome: Outcome) -> None:
        """Nodes that are not mentioned keep theirs, for as long as they exist."""
        kind, documents = FEATURE.within(self._namespace), []
        for node, features in wanted.items():
            with outcome.attempting(node):
                documents += [_feature(kind, node, features)] if features else []
        stale = [name for name, each in self._live.items() if _node_of(each) in wanted or _node_of(each) not in nodes]
        synchronise(self._api, kind, self._live, documents, stale, outcome)
        self.by_node = {node: each for node, each in {**self.by_node, **wanted}.items() if each and node in nodes}

    def publish_groups(self, enabled: bool, outcome: Outcome) -> None:
        """Groups follow all our NodeFeatures, and not just this run's, so a partial run takes none away."""
        kind = GROUP.within(self._namespace)
        places = {place for features in self.by_node.values() for place in features.places.items() if enabled}
        live = list_ours(self._api, kind, required=bool(places))
        synchronise(self._api, kind, live, [_group(kind, *place) for place in sorted(places)], live, outcome)


def _node_of(document: Document) -> str:
    return str(document["metadata"]["labels"].get(NODE_NAME))


def _features_of(document: Document) -> Features:
    spec = document.get("spec", {})
    attributes = spec.get("features", {}).get("attributes", {})
    return Features(spec.get("labels", {}), attributes.get(TOPOLOGY, {}).get("elements", {}))


def _feature(kind: Resource, node: str, features: Features) -> Document:
    if len(node) > MAX_NAME_LENGTH:
        raise RackwiseError(f"NFD can't address a Node whose name has more than {MAX_NAME_LENGTH} characters")
    # nfd-master takes the names of a group's members from system.name, which otherwise only nfd-worker gives.
    attributes = {TOPOLOGY: {"elements": features.places}, "system.name": {"elements": {"nodename": node}}}
    spec = {"labels": features.labels, "features": {"attributes": attributes}}
    return kind.document(f"rackwise-{node}", {"spec": spec}, {NODE_NAME: node})


def _group(kind: Resource, element: str, value: str) -> Document:
    readable = re.sub(r"[^a-z0-9]+", "-", value.lower())
    name = f"rackwise-{element}-{readable}" + ("" if readable == value else f".{checksum(value)[:8]}")
    match = {"feature": TOPOLOGY, "matchExpressions": {element: {"op": "In", "value": [value]}}}
    return kind.document(name, {"spec": {"featureGroupRules": [{"name": element, "matchFeatures": [match]}]}})
