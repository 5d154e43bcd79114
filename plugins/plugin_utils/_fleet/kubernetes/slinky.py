"""Slurm's topology file as one key of a ConfigMap, for Slinky. The ``slurm`` role's safeguards apply to it too."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from ....module_utils._manage.slurm.mark import is_ours
from ....module_utils._node.base.atomic import Change
from ....module_utils._node.base.errors import RackwiseError
from ..inputs.declaring import PREFIX
from ..inputs.hostlist import abridge
from ..inputs.variables import Variables
from ..model.layout import BlockLayout, TreeLayout
from ..model.members import Member
from ..model.placement import Placements
from ..slurm.layout.compare import hosts_in
from ..slurm.site.controller import SlurmInfo
from ..slurm.site.installation import plan_installation
from ..slurm.site.topologies import CONF, DEFAULT_NAME, YAML, Topologies, kind_of
from ..state.folder import State
from ..state.layouts import load_layout, store_layout
from .api import MANAGER, Api
from .nodes import Node
from .objects import CONFIG_MAP
from .outcome import Outcome
from .slinky_names import (
    former_names,
    is_too_old,
    names_in_use,
    names_to_keep,
    refuse_lost_leaves,
    text_keeping,
    without_former_names,
)
from .slinky_spec import Place, places_in, places_of, reassigned, specs_of

MAX_BYTES = 2**20
_OLDEST_SLURM = "25.05"  # the first with topology.yaml and Topology=


class Published(NamedTuple):
    specs: Mapping[str, str | None]  # by Slurm name; None for a host that has just left the file
    untrue: Set[Place]  # names that the file has dropped, or given to other hosts


class SlinkyMap:
    def __init__(self, api: Api, namespace: str, name: str, state: State, outcome: Outcome) -> None:
        self._api, self._name, self._state, self._outcome = api, name, state, outcome
        self._kind = CONFIG_MAP.within(namespace)
        self._title = f"ConfigMap/{name}"
        self._live = api.get(self._kind.path(name)) or {}
        self._data: dict[str, str] = self._live.get("data") or {}
        self._files = {file: self._data[file] for file in (CONF, YAML) if self._data.get(file, "").strip()}
        self._ours = [file for file, text in self._files.items() if is_ours(text)]

    def choose_file(self, topologies: Topologies, variables: Variables) -> Topologies:
        """Slinky's slurm.conf has no TopologyPlugin, so it reads a topology.conf only where the site has seen to it."""
        if not topologies.named:
            raise RackwiseError(f"{PREFIX}slurm_topology is none, so there is no file for it")
        if topologies.file == YAML:
            return topologies
        single = topologies.named[DEFAULT_NAME]
        if YAML not in self._files and (CONF in self._files or single.kind != "auto" or is_too_old(single)):
            return topologies
        installed = self._controller(()).installed
        # As a topology.conf follows TopologyPlugin, so that a run without domains can't turn blocks into a tree.
        in_force = installed.layouts.get(installed.cluster_default)
        if single.kind == "auto" and isinstance(in_force, BlockLayout | TreeLayout):
            single = single._replace(kind=kind_of(in_force))
        return topologies._replace(file=YAML, named={DEFAULT_NAME: single})

    def publish(
        self,
        topologies: Topologies,
        placements: Mapping[str, Placements],
        members: Sequence[Member],
        variables: Variables,
        nodes: Collection[Node],
    ) -> Published:
        own = {name: load_layout(self._state, f"slinky.{name}") for name in topologies.named}
        stored = {name: each if each.layout else load_layout(self._state, name) for name, each in own.items()}
        controller = self._controller(members)
        plan = plan_installation(controller, variables, topologies, placements, stored, members)
        installed = controller.installed.layouts
        former = former_names(self._files.get(controller.file_in_force or "", ""))
        in_use = names_in_use(nodes, places_of(installed) | former)
        # Slurm's node can outlast the annotation that placed it, and the Node too.
        was_annotated = self._ours and (former or any(node.our_spec for node in nodes))
        saved = former | places_in(specs_of(installed).values() if was_annotated else ())
        lasting = names_to_keep(topologies, saved, in_use, bool(variables.slurm_compact))
        refuse_lost_leaves(installed, plan.layouts, in_use & lasting)
        text = text_keeping(topologies, plan.layouts, lasting)
        if sum(len(each.encode()) for each in {**self._data, topologies.file: text}.values()) > MAX_BYTES:
            raise RackwiseError(f"{topologies.file} would take the ConfigMap over its limit of {MAX_BYTES} bytes")
        for file in plan.adopted:
            self._state.write_text(self._backup(file), self._files[file])
        if self._write({**dict.fromkeys(self._ours), **plan.files, topologies.file: text}):
            self._outcome.warnings += [
                line.strip() for line in plan.report if "refused" in line or "moved from" in line
            ]
            if lost := hosts_in(installed) - hosts_in(plan.layouts):
                self._outcome.warnings.append(f"{self._title}: {topologies.file} no longer has {abridge(lost)}")
        self._outcome.warnings += self._advice(topologies, plan.plugin)
        for name, layout in plan.layouts.items():
            store_layout(self._state, f"slinky.{name}", layout)
        dropped = in_use - lasting - places_of(plan.layouts)
        specs = {**dict.fromkeys(hosts_in(installed)), **specs_of(plan.layouts)}
        return Published(specs, dropped | reassigned(installed, plan.layouts))

    def remove(self, variables: Variables) -> None:
        """An adopted file comes back. Slurm may not start with none at all, so that needs a further yes."""
        ours, others = self._ours, self._files.keys() - self._ours
        stored = {file: self._state.text(self._backup(file)) for file in (CONF, YAML) if file not in others}
        if ours and not (others or any(stored.values()) or variables.slurm_allow_removal):
            self._outcome.warnings.append(
                f"{self._title} keeps {ours[0]}, since Slurm may not start without it; "
                f"set {PREFIX}slurm_allow_removal to remove it"
            )
        elif ours:
            self._write(stored)
            for file in stored:
                self._state.write_text(self._backup(file), None)

    def _advice(self, topologies: Topologies, plugin: str | None) -> Iterator[str]:
        if not self._live:
            yield (
                f"{self._title} is new, and Slinky mounts only the ConfigMaps in its Controller's configFileRefs; "
                "the name of its chart's ends in -config-extra, as in slurm-config-extra"
            )
        ignored = f"Slinky ignores {CONF} until its controller's extraConf has TopologyPlugin=topology/{plugin}"
        if topologies.file == YAML:
            if any(map(is_too_old, topologies.named.values())):
                yield (
                    f"Slurm before {_OLDEST_SLURM} ignores {YAML}; correct {PREFIX}slurm_version, "
                    f"or delete that key of {self._title} and leave {PREFIX}slurm_topologies unset"
                )
        elif topologies.named[DEFAULT_NAME].kind == "auto":
            yield (
                f"{ignored}. Once it has, set {PREFIX}slurm_topology={plugin} to end this warning; "
                f"or move to {YAML} with {PREFIX}slurm_topologies: {{{DEFAULT_NAME}: {plugin}}}"
            )
        elif CONF not in self._files:
            yield ignored

    def _controller(self, members: Sequence[Member]) -> SlurmInfo:
        nodes = tuple(member.slurm_name for member in members)
        controller = SlurmInfo(
            version=_OLDEST_SLURM,
            folder=self._title,
            plugin=None,
            nodes=nodes,
            nodes_elsewhere=(),
            includes_nodes=False,
            gres_types=(),
            socket_kind="",
            files={file: without_former_names(file, text) for file, text in self._files.items()},
            not_yet_read=(),
            backups={},
            running=False,
            loaded={},
        )
        # slurm.conf is out of sight, but its TopologyPlugin reads the kind of file that is there now.
        in_force = controller.installed.layouts.get(DEFAULT_NAME) if controller.file_in_force == CONF else None
        return replace(controller, plugin=kind_of(in_force) if in_force else None)

    def _backup(self, file: str) -> str:
        """The uid tells apart clusters that share a state folder."""
        return f"kubernetes/{self._name}.{self._live.get('metadata', {}).get('uid')}/{file}.before-rackwise"

    def _write(self, files: Mapping[str, str | None]) -> bool:
        """None removes a key. Returns whether anything differed."""
        due = {file: text for file, text in files.items() if text != self._files.get(file)}
        if due and not self._outcome.check_mode:
            self._send(due)
        self._outcome.changes += [Change(f"{self._title}/{file}", self._files.get(file), due[file]) for file in due]
        return bool(due)

    def _send(self, files: Mapping[str, str | None]) -> None:
        path, metadata = self._kind.path(self._name), self._live.get("metadata", {})
        managers = {entry["manager"] for entry in metadata.get("managedFields", ())}
        if not metadata:
            self._api.apply(path, self._kind.identity(self._name) | {"data": files})
        elif managers == {MANAGER} and not any({**self._data, **files}.values()):
            self._api.delete(path)
        else:
            # A merge touches just these keys, whoever wrote them last, and with a version only as they were judged.
            self._api.merge(path, {"metadata": {"resourceVersion": metadata["resourceVersion"]}, "data": files})
