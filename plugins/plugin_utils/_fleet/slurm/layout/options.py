"""The settings of a layout, read from what users type."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.values import as_bool, as_choice, as_int, as_name, as_names
from ...inputs.block_sizes import read_sizes
from ...inputs.name_pattern import NamePattern, read_name_pattern
from ...inputs.slurm_version import Version, read_version

BLOCKS_SINCE = (24, 5)  # 23.11 has blocks, but only with BlockLevels, and dies on BlockSizes
PLACEHOLDERS_SINCE = (25, 5)


class BlockOptions(NamedTuple):
    block_sizes: tuple[int, ...] = ()  # inferred when empty
    slurm_version: Version | None = None  # the newest when None
    domain_size: int = 0  # in hosts
    slots: Mapping[str, tuple[str, ...]] = {}  # domains and their sub-domains, in order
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
    def has_blocks(self) -> bool:
        return self.slurm_version is None or self.slurm_version >= BLOCKS_SINCE

    @property
    def naming(self) -> str:
        """Differs whenever the options would name blocks differently."""
        return f"pattern {self.name_pattern}" if self.name_pattern else self.block_names

    def spell(self, option: str) -> str:
        return variable_name(option, self.prefix)


class TreeOptions(NamedTuple):
    join_roots: bool = False
    prefix: str = ""


def variable_name(option: str, prefix: str) -> str:
    """An option as the user writes it: ``slurm_version`` is ``rackwise_slurm_version`` under ``rackwise_slurm_``."""
    return prefix + (option.removeprefix("slurm_") if prefix.endswith("slurm_") else option)


def read_block_options(raw: Mapping[str, object], prefix: str = "") -> BlockOptions:
    """Check values keyed by the names in ``BLOCK_OPTIONS``. Messages name each with ``prefix``."""
    given = _set_options(raw, BLOCK_OPTIONS, prefix)
    block_names, name_pattern = _read_naming(given, prefix)
    values = {name: read(given[name], variable_name(name, prefix)) for name, read in _READERS.items() if name in given}
    return BlockOptions(**values, block_names=block_names, name_pattern=name_pattern, prefix=prefix)


def read_tree_options(raw: Mapping[str, object], prefix: str = "") -> TreeOptions:
    """Check values keyed by the names in ``TREE_OPTIONS``."""
    given = _set_options(raw, TREE_OPTIONS, prefix)
    return TreeOptions(as_bool(given.get("join_roots", False), f"{prefix}join_roots"), prefix)


def _set_options(raw: Mapping[str, object], known: Sequence[str], prefix: str) -> dict[str, object]:
    """Null and empty text mean that an option is not set."""
    for option in raw:
        if option not in known:
            choices = ", ".join(variable_name(name, prefix) for name in known)
            raise RackwiseError(f"unknown option {prefix}{option}; the options are {choices}")
    return {option: value for option, value in raw.items() if value is not None and value != ""}


def _read_naming(given: Mapping[str, object], prefix: str) -> tuple[str, NamePattern | None]:
    pattern, template = given.get("block_name_pattern"), given.get("block_name_format")
    scheme = given.get("block_names", "position" if pattern is None and template is None else "pattern")
    scheme = as_choice(scheme, f"{prefix}block_names", ("position", "rack", "pattern"))
    if scheme == "pattern":
        return scheme, read_name_pattern(pattern, template, f"{prefix}block_name_pattern", f"{prefix}block_name_format")
    if pattern is not None:
        raise RackwiseError(f"{prefix}block_name_pattern is set, so {prefix}block_names must be pattern, not {scheme}")
    return scheme, None


def _read_slots(value: object, where: str) -> dict[str, tuple[str, ...]]:
    """A mapping of domains to their sub-domains, or a list of domains."""
    if not isinstance(value, Mapping):
        return dict.fromkeys(_distinct_names(value, where), ())
    return {
        as_name(domain, where): _distinct_names(units or [], f"{where}[{domain}]") for domain, units in value.items()
    }


def _distinct_names(value: object, where: str) -> tuple[str, ...]:
    names = as_names(value, where)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise RackwiseError(f"{where}: {repeated[0]} is listed twice")
    return names


_READERS: dict[str, Callable[[object, str], Any]] = {
    "block_sizes": read_sizes,
    "slurm_version": read_version,
    "domain_size": as_int,
    "slots": _read_slots,
    "combine_units": as_bool,
    "spare_hosts": as_int,
    "compact": as_bool,
}
BLOCK_OPTIONS = (*_READERS, "block_names", "block_name_pattern", "block_name_format")
TREE_OPTIONS = ("join_roots",)
