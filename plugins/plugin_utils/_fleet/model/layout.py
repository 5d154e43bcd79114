"""What a Slurm topology holds, whether we computed it or read it from a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

NO_SUB_DOMAIN = ""  # names the unit of a domain's hosts that have no sub-domain

Unit = tuple[str, str]  # a domain, and a unit's name within it


class Block(NamedTuple):
    """One line of the block list. An empty block that has a domain is held for units that are away."""

    name: str
    hosts: tuple[str, ...] = ()
    domain: str | None = None
    units: tuple[str, ...] = ()

    @property
    def owner(self) -> str:
        """Its units' names, for people."""
        return ", ".join([unit_label(self.domain, unit) for unit in self.units]) if self.domain else ""


class Move(NamedTuple):
    """Hosts that did not stay put. The two names are equal when only the block's position changed."""

    hosts: tuple[str, ...]
    old_block: str
    new_block: str
    reason: str


class JobSizes(NamedTuple):
    """A range of node counts, both ends included."""

    first: int
    last: int

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"


@dataclass(frozen=True)
class BlockLayout:
    blocks: tuple[Block, ...]
    sizes: tuple[int, ...]
    # What the next run builds on. A file does not record these.
    planned_sizes: tuple[int, ...] = ()  # before any was added, or changed to suit an old Slurm
    slot_width: int = 0  # in blocks; 0 without slots
    naming: str = ""
    # What the user should know.
    moves: tuple[Move, ...] = ()
    refused_job_sizes: tuple[JobSizes, ...] = ()
    given_up: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Switch(NamedTuple):
    """A switch has hosts or children, never both."""

    name: str
    hosts: tuple[str, ...] = ()
    children: tuple[str, ...] = ()
    note: str = ""  # what it stands for, where the name does not say


@dataclass(frozen=True)
class TreeLayout:
    switches: tuple[Switch, ...]
    left_out: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    adopted: Mapping[str, str] = field(default_factory=dict)  # from our name of a switch, to that in a site's own file


@dataclass(frozen=True)
class FlatLayout:
    """No structure: any nodes may run a job together."""


Layout = BlockLayout | TreeLayout | FlatLayout


def members(layout: Layout) -> Sequence[Block | Switch]:
    """The named things that hold a layout's hosts."""
    if isinstance(layout, BlockLayout):
        return layout.blocks
    return layout.switches if isinstance(layout, TreeLayout) else ()


def unit_label(domain: str, unit: str) -> str:
    """A unit's name for people. Sub-domains of different domains may share a name."""
    if unit == NO_SUB_DOMAIN:
        return domain
    return unit if unit.startswith(f"{domain}.") else f"{domain}/{unit}"
