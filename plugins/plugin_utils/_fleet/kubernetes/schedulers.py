"""The Topology objects of Kueue and the KAI Scheduler, which list label keys from the widest to the narrowest."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.labels.syntax import Labels
from ..inputs.declaring import PREFIX
from ..inputs.syntaxes import HOSTNAME, MAX_LEVELS
from ..labels.topology_labels import Schemes
from .api import Api
from .objects import Resource, list_ours, synchronise
from .outcome import Outcome

# Each scheduler's versions, newest first.
KUEUE = tuple(
    Resource(f"kueue.x-k8s.io/{version}", "Topology", "topologies", "Kueue") for version in ("v1beta2", "v1beta1")
)
KAI = (Resource("kai.scheduler/v1alpha1", "Topology", "topologies", "the KAI Scheduler"),)

_LEVELS = f"{PREFIX}kubernetes_topology_levels"


def infer_levels(labels: Collection[Labels], schemes: Schemes, authority: str | None) -> tuple[str, ...]:
    """The keys of one scheme that every placed node has, since a node that lacks a level gets no pods."""
    choices = []
    for scheme in schemes:
        keys = [*reversed(scheme.fabric), authority or scheme.domain, scheme.sub_domain, scheme.rack]
        placed = [each for each in labels if any(key in each for key in keys)]
        shared = [key for key in keys if key and placed and all(key in each for each in placed)]
        choices.append((len(placed) if shared else 0, len(shared), _nested(shared, placed)))
    levels = max(reversed(choices), key=lambda choice: choice[:2], default=(0, 0, []))[2]
    if not levels:
        raise RackwiseError(f"no topology label is on all the nodes that have a place; set {_LEVELS}")
    return (*levels[1 - MAX_LEVELS :], HOSTNAME)


def _nested(keys: Sequence[str], labels: Collection[Labels]) -> list[str]:
    """A domain may be wider or narrower than a leaf switch. The key with fewer values is the wider."""
    return sorted(keys, key=lambda key: len({each[key] for each in labels}))


def publish_topology(
    api: Api, versions: Sequence[Resource], name: str, levels: Sequence[str], outcome: Outcome
) -> None:
    kind = _served(api, versions)
    if kind is None:
        raise versions[0].missing()
    live = api.get(kind.path(name))
    if live is None:
        document = kind.document(name, {"spec": {"levels": [{"nodeLabel": key} for key in levels]}})
        synchronise(api, kind, {}, [document], (), outcome)
    elif (existing := [level["nodeLabel"] for level in live["spec"]["levels"]]) != list(levels):
        raise RackwiseError(
            f"its levels are immutable: it has {', '.join(existing)}, and the fleet calls for {', '.join(levels)}. "
            f"Give the new Topology another name, delete the old one, or keep its levels with {_LEVELS}"
        )
    for old in sorted(list_ours(api, kind).keys() - {name}):
        outcome.warnings.append(
            f"the earlier Topology {old} of {kind.provider} is kept; delete it once nothing uses it"
        )


def remove_topologies(api: Api, versions: Sequence[Resource], outcome: Outcome) -> None:
    if kind := _served(api, versions):
        live = list_ours(api, kind, required=False)
        # Kueue's finalizer keeps one that a ResourceFlavor still names.
        stale = [name for name, each in live.items() if "deletionTimestamp" not in each["metadata"]]
        synchronise(api, kind, live, (), stale, outcome)


def _served(api: Api, versions: Sequence[Resource]) -> Resource | None:
    for kind in versions:
        if any(each["name"] == kind.plural for each in (api.get(kind.group_path) or {}).get("resources", ())):
            return kind
    return None
