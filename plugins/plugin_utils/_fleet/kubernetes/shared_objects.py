"""The objects that stand for the whole fleet, whichever hosts a run covers."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ..inputs.label_keys import as_label_key
from ..inputs.variables import Variables
from ..labels.node_settings import read_node_settings
from ..slurm.site.controller import read_role_settings
from ..slurm.site.topologies import Select, placements_by_topology
from ..state.folder import State
from ..steps.fleet_settings import FleetSettings
from ..topology.locating import Fleet, labels_of
from ..topology.sources.label import AUTHORITY
from .api import Api
from .labeler import MANIFEST_FILE, labeler_manifests, manifest_text, publish_labeler
from .nodes import Node
from .outcome import Outcome
from .schedulers import KAI, KUEUE, infer_levels, publish_topology, remove_topologies
from .settings import ClusterSettings
from .slinky import SlinkyMap


@dataclass(frozen=True)
class SharedObjects:
    api: Api
    settings: ClusterSettings
    variables: Variables
    state: State
    outcome: Outcome

    def publish(self, fleet: Fleet, settings: FleetSettings, nodes: Mapping[str, Node], select: Select) -> None:
        for versions, name in ((KUEUE, self.settings.kueue_topology), (KAI, self.settings.kai_topology)):
            if name:
                with self.outcome.attempting(f"Topology/{name}"):
                    levels = self.settings.topology_levels or self._levels(fleet, settings, nodes)
                    publish_topology(self.api, versions, name, levels, self.outcome)
        if name := self.settings.slinky_configmap:
            with self.outcome.attempting(f"ConfigMap/{name}"):
                placements = placements_by_topology(settings.topologies, fleet.members, fleet.placements, select)
                safeguards = read_role_settings(self.variables)
                self._slinky(name).publish(settings.topologies, placements, fleet.members, safeguards)
        self._labeler(self.settings.labeler.kind != "none")

    def remove(self) -> None:
        for versions in (KUEUE, KAI):
            with self.outcome.attempting("Topology"):
                remove_topologies(self.api, versions, self.outcome)
        if name := self.settings.slinky_configmap:
            with self.outcome.attempting(f"ConfigMap/{name}"):
                self._slinky(name).remove(read_role_settings(self.variables))
        self._labeler(wanted=False)

    def _labeler(self, wanted: bool) -> None:
        labeler = self.settings.labeler
        with self.outcome.attempting("labeler"):
            manifests = labeler_manifests(labeler, read_node_settings(self.variables)) if wanted else []
            self.state.write_text(MANIFEST_FILE, manifest_text(manifests) or None)
            if labeler.apply:
                publish_labeler(self.api, labeler.namespace, manifests, self.outcome)

    def _slinky(self, name: str) -> SlinkyMap:
        return SlinkyMap(self.api, self.settings.slinky_namespace, name, self.state, self.outcome)

    def _levels(self, fleet: Fleet, settings: FleetSettings, nodes: Mapping[str, Node]) -> tuple[str, ...]:
        authority = self.variables.get("topology_label_authority", as_label_key, None)
        labels = []
        for member in fleet.members:
            if member.kubernetes_name in nodes:
                located = fleet.located[member.name]
                ours = labels_of(located, settings.label_schemes)
                stated = located.sources.get("domain") == AUTHORITY
                labels.append(ours | ({authority: located.placement.domain or ""} if authority and stated else {}))
        return infer_levels(labels, settings.label_schemes, authority)
