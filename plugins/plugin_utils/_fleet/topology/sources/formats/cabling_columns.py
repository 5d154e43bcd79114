"""What the headings of a cabling sheet mean."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

PLACES = ("domain", "sub_domain", "rack")

_WORD = re.compile(r"[^\W\d_]+|[0-9]+")
_FILLERS = {"name", "names", "id", "uuid", "no", "nr", "number", "side", "end"}
SIDES = {
    **dict.fromkeys(("a", "from", "source", "src", "local", "near"), 0),
    **dict.fromkeys(("b", "z", "to", "destination", "dest", "dst", "target", "remote", "far"), 1),
    **dict.fromkeys(("peer", "neighbor", "neighbour", "connected"), 1),
}
# For each role, its headings from the surest to the vaguest. A vague one counts only if the sheet has no surer one.
_ROLES = {
    "device": ("host(name|list)?s?", "(compute|gpu)?node(name|list)?s?|servers?", "machine|system|device|fqdn", ""),
    "rack": ("(host|node|server)?rack(name)?s?", "cabinet|cab"),
    "domain": ("(nvlink|nvl|accelerator|gpu|xclr)(domain|clique)|nvlink|clique", "domain"),
    "sub_domain": ("(nvlink|nvl|accelerator|xclr)?subdomain",),
    "port": ("(host|node|device)?(port|interface|iface|nic|hca|adapter)",),
    "network": ("network|purpose",),
}
# Ranks leave room for a super-spine between spine and core.
_TIERS = {
    "leaf|leaves|tor|topofrack|access|edge": 0,
    "spines?|aggregation|agg|distribution": 2,
    "superspines?": 3,
    "cores?": 4,
}
_NUMBERED_TIER = re.compile(r"(?:fabric|switch)?(?:tier|level)([0-9])(?:switch)?")
_TIER_NOISE = re.compile(r"rail|switch(es)?|ib|roce|infiniband|fabric|[0-9]+")


@dataclass
class Columns:
    """Positions in a row. A sheet of hosts has one end, and a sheet of cables two."""

    ends: tuple[dict[str, int], dict[str, int]] = field(default_factory=lambda: ({}, {}))  # by role
    shared: dict[str, int] = field(default_factory=dict)  # roles that name no end
    tiers: dict[int, list[int]] = field(default_factory=dict)  # by rank; several for a column per rail
    doubts: list[str] = field(default_factory=list)

    @property
    def has_cables(self) -> bool:
        return all("device" in end for end in self.ends)

    def count(self) -> int:
        """How many columns are understood, or 0 if these can't be the headings of a sheet."""
        has_places = "device" in self.shared and (self.tiers or any(role in self.shared for role in PLACES))
        if not (self.has_cables or has_places or len(self.tiers) > 1):
            return 0
        return sum(map(len, (*self.ends, self.shared, *self.tiers.values())))


class _Heading(NamedTuple):
    vagueness: int
    position: int
    role: str
    side: int | None


def read_columns(cells: Sequence[str]) -> Columns:
    columns, headings, switches = Columns(), [], []
    for position, cell in enumerate(cells):
        words, telling = heading_words(cell), telling_words(cell)
        if (rank := _tier_rank(telling)) is not None:
            columns.tiers.setdefault(rank, []).append(position)
        elif _is_plain_switch(telling):
            switches.append(position)
        elif (telling or words == ["name"]) and (heading := _heading(position, telling)):
            headings.append(heading)
    _assign(columns, headings, cells)
    _settle_ends(columns, switches)
    return columns


def heading_words(heading: str) -> list[str]:
    return _WORD.findall(re.sub(r"\([^()]*\)", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)).casefold())


def telling_words(heading: str) -> list[str]:
    return [word for word in heading_words(heading) if word not in _FILLERS]


def _tier_rank(words: list[str]) -> int | None:
    if numbered := _NUMBERED_TIER.fullmatch("".join(words)):
        return 2 * int(numbered[1])
    bare = "".join(word for word in words if not _TIER_NOISE.fullmatch(word) and word not in ("a", "b"))
    if bare == "cores" and len(words) == 1:  # a count of CPU cores
        return None
    return next((rank for pattern, rank in _TIERS.items() if re.fullmatch(pattern, bare)), None)


def _is_plain_switch(words: list[str]) -> bool:
    """``Switch`` or ``Rail 3``. ``Rail`` alone holds a rail's number."""
    is_named = "switch" in words or "switches" in words or (words[:1] == ["rail"] and words[-1].isdigit())
    return is_named and all(map(_TIER_NOISE.fullmatch, words))


def _heading(position: int, words: list[str]) -> _Heading | None:
    side = next((SIDES[word] for word in words if word in SIDES), None)
    bare = "".join(word for word in words if word not in SIDES)
    if side is None and re.fullmatch(r"(device|port|rack)[12]", bare):
        side, bare = int(bare[-1]) - 1, bare[:-1]
    if side is not None and bare == "switch":
        bare = "device"
    for role, patterns in _ROLES.items():
        for vagueness, pattern in enumerate(patterns):
            if re.fullmatch(pattern, bare):
                return _Heading(vagueness, position, role, side)
    return None


def _assign(columns: Columns, headings: list[_Heading], cells: Sequence[str]) -> None:
    chosen: dict[tuple[str, int | None], _Heading] = {}
    for heading in sorted(headings):
        first = chosen.setdefault((heading.role, heading.side), heading)
        if first is heading:
            (columns.shared if heading.side is None else columns.ends[heading.side])[heading.role] = heading.position
        elif first.vagueness == heading.vagueness and heading.role in ("device", *PLACES):
            columns.doubts.append(
                f"columns {first.position + 1} ({cells[first.position]!r}) and {heading.position + 1} "
                f"({cells[heading.position]!r}) both give the {heading.role}; rename one"
            )


def _settle_ends(columns: Columns, switches: list[int]) -> None:
    """Beside ``Peer``, a plain ``Host`` or ``Switch`` is the near end. Otherwise ``Switch`` is the leaf."""
    near, far = columns.ends
    if columns.tiers and "device" in columns.shared:  # a sheet of hosts, whatever else it notes
        near.clear()
        far.clear()
    if "device" in far and "device" not in near and ("device" in columns.shared or switches):
        near["device"] = columns.shared["device"] if "device" in columns.shared else switches[0]
    if switches and not columns.has_cables:
        columns.tiers.setdefault(0 if not columns.tiers or min(columns.tiers) == 0 else -1, switches)
