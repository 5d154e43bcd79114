"""The Topology objects of Kueue and the KAI Scheduler, which list label keys from the widest to the narrowest."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.labels.syntax import Labels
from ..inputs.declaring import PREFIX
from ..inputs.syntaxes import HOSTNAME, MAX_LEVELS
from ..labels.topology_labels import Schemes
from .api import Api, ApiError, Document
from .objects import Resource, change_of, list_ours, synchronise
from .outcome import Outcome

# Every version of these has the same levels, so the one that the server prefers is used.
KUEUE = Resource("kueue.x-k8s.io/v1beta2", "Topology", "topologies", "Kueue 0.9 or later")
KAI = Resource("kai.scheduler/v1alpha1", "Topology", "topologies", "the KAI Scheduler")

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


def publish_topology(api: Api, scheduler: Resource, name: str, levels: Sequence[str], outcome: Outcome) -> None:
    kind = scheduler.served(api)
    if kind is None:
        raise scheduler.missing()
    document = kind.document(name, {"spec": {"levels": [{"nodeLabel": key} for key in levels]}})
    live = api.get(kind.path(name))
    if live is None:
        synchronise(api, kind, {}, [document], (), outcome)
    elif (existing := [level["nodeLabel"] for level in live.get("spec", {}).get("levels", ())]) != list(levels):
        change = f"it has the levels {', '.join(existing)}, and the fleet calls for {', '.join(levels)}"
        _change_levels(api, kind, live, document, change, outcome)
        if lost := [key for key in existing if key not in levels]:
            outcome.warnings.append(
                f"Topology/{name} loses {', '.join(lost)}, so a job that asks for such a level can't start; "
                f"{_LEVELS} holds the levels fixed"
            )
    for old in sorted(list_ours(api, kind).keys() - {name}):
        outcome.warnings.append(
            f"the earlier Topology {old} of {kind.api_version} is kept; delete it once nothing uses it"
        )


def remove_topologies(api: Api, scheduler: Resource, outcome: Outcome) -> None:
    if kind := scheduler.served(api):
        live = list_ours(api, kind, required=False)
        # Kueue's finalizer keeps one that a ResourceFlavor still names.
        stale = [name for name, each in live.items() if "deletionTimestamp" not in each["metadata"]]
        synchronise(api, kind, live, (), stale, outcome)


def _change_levels(api: Api, kind: Resource, live: Document, wanted: Document, change: str, outcome: Outcome) -> None:
    """Some releases allow it and some don't, so the server decides, in check mode too."""
    name = live["metadata"]["name"]
    try:
        api.apply(kind.path(name), wanted, dry_run=outcome.check_mode)
    except ApiError as error:
        if error.status not in (409, 422):
            raise
        raise RackwiseError(
            f"{change}, which the server refuses: {error}. "
            f"Give the new Topology another name, delete the old one, or keep its levels with {_LEVELS}"
        ) from None
    outcome.changes.append(change_of(kind, name, live, wanted))
