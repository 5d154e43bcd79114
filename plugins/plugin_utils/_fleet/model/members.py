"""The fleet's hosts. The inventory decides who they are, whatever a run happened to reach."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_bool, as_labels, as_name, as_names
from ..inputs.variables import PREFIX, Variables
from .host_index import HostNames
from .placement import Placement
from .record import Record


@dataclass(frozen=True)
class Member:
    name: str
    slurm_name: str
    kubernetes_name: str
    declared: Placement
    aliases: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # that others have put on its Node
    features_enabled: bool = False
    slurm_enabled: bool = False
    record: Record | None = None
    answered: bool | None = None  # None if this run did not ask

    def identity(self) -> HostNames:
        reported = self.record.hostname if self.record else None
        names = (self.slurm_name, self.kubernetes_name, *self.aliases, *filter(None, [reported]))
        return HostNames(self.name, names, self.record.guids if self.record else ())


def _as_place(value: object, where: str) -> str | None:
    return None if value == "" else as_name(value, where)


def read_member(name: str, variables: Variables) -> Member:
    return Member(
        name=name,
        slurm_name=variables.get("slurm_name", as_name, name),
        kubernetes_name=variables.get("kubernetes_name", as_name, name),
        declared=Placement(
            fabric=variables.get("fabric", as_names, ()),
            domain=variables.get("domain", _as_place, None),
            sub_domain=variables.get("sub_domain", _as_place, None),
            rack=variables.get("rack", _as_place, None),
        ),
        aliases=variables.get("aliases", as_names, ()),
        labels=variables.get("existing_labels", as_labels, {}),
        features_enabled=variables.get("features_enabled", as_bool, False),
        slurm_enabled=variables.get("slurm_enabled", as_bool, False),
    )


def refuse_duplicate_names(members: Iterable[Member]) -> None:
    owners: dict[tuple[str, str], str] = {}
    for member in members:
        for variable, name in (("slurm_name", member.slurm_name), ("kubernetes_name", member.kubernetes_name)):
            owner = owners.setdefault((variable, name), member.name)
            if owner != member.name:
                raise RackwiseError(f"{PREFIX}{variable}: both {owner} and {member.name} are called {name!r}")
