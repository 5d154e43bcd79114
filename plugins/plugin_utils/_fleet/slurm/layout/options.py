"""The settings of a layout, read from what users type."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.values import (
    as_bool,
    as_choice,
    as_int,
    as_items,
    as_mapping,
    as_name,
)
from ...inputs.block_sizes import read_sizes
from ...inputs.name_pattern import NamePattern, read_name_pattern
from ...inputs.slurm_version import Version, read_version

BLOCK_OPTIONS = (
    "block_sizes",
    "slurm_version",
    "domain_size",
    "slots",
    "combine_units",
    "spare_hosts",
    "compact",
    "block_names",
    "block_name_pattern",
    "block_name_format",
)
TREE_OPTIONS = ("join_roots",)

BLOCKS_SINCE = (23, 11)
PLACEHOLDERS_SINCE = (25, 5)


Value = TypeVar("Value")


@dataclass(frozen=True)
class BlockOptions:
    block_sizes: tuple[int, ...] = ()  # inferred when empty
    slurm_version: Version | None = None  # the newest when None
    domain_size: int = 0  # in hosts
    slots: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # domains and their sub-domains, in order
    combine_units: bool = False
    spare_hosts: int = 0
    compact: bool = False
    block_names: str = "position"
    name_pattern: NamePattern | None = None
    prefix: str = ""

    @property
    def old_slurm(self) -> bool:
        """Whether Slurm would die on an empty or a short block."""
        return self.slurm_version is not None and self.slurm_version < PLACEHOLDERS_SINCE

    @property
    def naming(self) -> str:
        """Differs whenever the options would name blocks differently."""
        return f"pattern {self.name_pattern}" if self.name_pattern else self.block_names

    def spell(self, option: str) -> str:
        return variable_name(option, self.prefix)


@dataclass(frozen=True)
class TreeOptions:
    join_roots: bool = False
    prefix: str = ""


def variable_name(option: str, prefix: str) -> str:
    """An option as the user writes it: ``slurm_version`` is ``rackwise_slurm_version`` under ``rackwise_slurm_``."""
    return prefix + (option.removeprefix("slurm_") if prefix.endswith("slurm_") else option)


class _Raw:
    """Raw values by option name. Null and empty text mean that an option is not set."""

    def __init__(self, values: Mapping[str, object], known: Sequence[str], prefix: str) -> None:
        for option in values:
            if option not in known:
                choices = ", ".join(variable_name(name, prefix) for name in known)
                raise RackwiseError(f"unknown option {prefix}{option}; the options are {choices}")
        self.values = {option: value for option, value in values.items() if value is not None and value != ""}
        self.prefix = prefix

    def where(self, option: str) -> str:
        return variable_name(option, self.prefix)

    def read(self, option: str, reader: Callable[[object, str], Value], default: Value) -> Value:
        return reader(self.values[option], self.where(option)) if option in self.values else default


def read_block_options(raw: Mapping[str, object], prefix: str = "") -> BlockOptions:
    """Check values keyed by the names in ``BLOCK_OPTIONS``. Messages name each with ``prefix``."""
    given = _Raw(raw, BLOCK_OPTIONS, prefix)
    block_names, name_pattern = _read_naming(given)
    return BlockOptions(
        block_sizes=given.read("block_sizes", read_sizes, ()),
        slurm_version=given.read("slurm_version", read_version, None),
        domain_size=given.read("domain_size", as_int, 0),
        slots=given.read("slots", _read_slots, {}),
        combine_units=given.read("combine_units", as_bool, False),
        spare_hosts=given.read("spare_hosts", as_int, 0),
        compact=given.read("compact", as_bool, False),
        block_names=block_names,
        name_pattern=name_pattern,
        prefix=prefix,
    )


def read_tree_options(raw: Mapping[str, object], prefix: str = "") -> TreeOptions:
    """Check values keyed by the names in ``TREE_OPTIONS``."""
    return TreeOptions(_Raw(raw, TREE_OPTIONS, prefix).read("join_roots", as_bool, False), prefix)


def _read_naming(given: _Raw) -> tuple[str, NamePattern | None]:
    pattern, template = given.values.get("block_name_pattern"), given.values.get("block_name_format")
    scheme = given.values.get("block_names", "position" if pattern is None and template is None else "pattern")
    scheme = as_choice(scheme, given.where("block_names"), ("position", "rack", "pattern"))
    pattern_where, template_where = given.where("block_name_pattern"), given.where("block_name_format")
    if scheme == "pattern":
        return scheme, read_name_pattern(pattern, template, pattern_where, template_where)
    if pattern is not None:
        raise RackwiseError(f"{pattern_where} is set, so {given.where('block_names')} must be pattern, not {scheme}")
    return scheme, None


def _read_slots(value: object, where: str) -> dict[str, tuple[str, ...]]:
    """A mapping of domains to their sub-domains, or a list of domains."""
    if not isinstance(value, Mapping):
        return dict.fromkeys(_distinct_names(value, where), ())
    return {
        as_name(domain, where): _distinct_names(units or [], f"{where}[{domain}]")
        for domain, units in as_mapping(value, where).items()
    }


def _distinct_names(value: object, where: str) -> tuple[str, ...]:
    names: dict[str, None] = {}
    for item in as_items(value, where):
        name = as_name(item, where)
        if name in names:
            raise RackwiseError(f"{where}: {name} is listed twice")
        names[name] = None
    return tuple(names)
