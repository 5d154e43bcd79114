"""Filters that make labels, and the graph that they describe."""

from __future__ import annotations

from collections.abc import Callable

from ..module_utils._node.base.values import as_bool, as_choice, as_items, as_labels, as_mapping, as_text
from ..module_utils._node.labels import registry
from ..module_utils._node.labels.options import MIG_STRATEGIES, LabelOptions
from ..module_utils._node.labels.syntax import Labels
from ..plugin_utils._ansible.filter import as_filter
from ..plugin_utils._fleet.inputs.decode import read_facts
from ..plugin_utils._fleet.inputs.site_labels import read_site_labels, site_labels
from ..plugin_utils._fleet.labels import topology_labels as topology
from ..plugin_utils._fleet.labels.node_labels import with_targets
from ..plugin_utils._fleet.model.graph import fleet_graph
from ..plugin_utils._fleet.model.placement import read_placements


@as_filter
def node_labels(
    facts: object,
    sets: object = None,
    rbln_family: object = True,
    gpu_selectors: object = False,
    mig_strategy: object = "none",
    site: object = None,
) -> Labels:
    options = LabelOptions(
        sets=tuple(registry.SETS) if sets is None else registry.choose_sets(as_items(sets, "sets"), "sets"),
        rbln_family=as_bool(rbln_family, "rbln_family"),
        gpu_selectors=as_bool(gpu_selectors, "gpu_selectors"),
        mig_strategy=as_choice(mig_strategy, "mig_strategy", MIG_STRATEGIES),
    )
    rules = () if site is None else read_site_labels(site, "site")
    node = read_facts(facts)
    return dict(sorted({**registry.node_labels(node, with_targets(options)), **site_labels(rules, node)}.items()))


@as_filter
def topology_labels(
    placements: object, schemes: object = None, keys: object = None, authority: object = None, existing: object = None
) -> dict[str, Labels]:
    chosen = topology.read_schemes(schemes, keys, authority)
    key = as_text(authority, "authority") if authority else None
    known = as_mapping(existing or {}, "existing")
    return {
        host: topology.topology_labels(place, chosen, key in as_labels(known.get(host) or {}, f"existing[{host}]"))
        for host, place in read_placements(placements).items()
    }


@as_filter
def topology_graph(placements: object) -> dict[str, object]:
    return fleet_graph(read_placements(placements))


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"node_labels": node_labels, "topology_labels": topology_labels, "topology_graph": topology_graph}
