"""Lays out the fabric as Slurm's tree of switches."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from .....module_utils._node.base.errors import RackwiseError
from .....module_utils._node.base.ordering import grouped, natural_key
from ...inputs.hostlist import abridge, check_names, in_order
from ...model.layout import Switch, TreeLayout, unit_label
from ...model.placement import Placement, Placements
from .names import NameBook, safe_name
from .options import TreeOptions
from .switch_names import inherited_names

Link = tuple[str, str]  # a switch, and the one above it

_ALL_DOMAINS = "all-domains"


@dataclass(eq=False)
class _Branch:
    label: str
    hosts: list[str] = field(default_factory=list)
    children: list[_Branch] = field(default_factory=list)
    purpose: str = ""  # set on a switch that the fabric does not have


class _Fabrics:
    """Which switches are connected, as links are added."""

    def __init__(self) -> None:
        self._next: dict[str, str] = {}

    def find(self, switch: str) -> str:
        """One switch that stands for all that ``switch`` is connected to."""
        path = []
        while switch in self._next:
            path.append(switch)
            switch = self._next[switch]
        self._next.update(dict.fromkeys(path, switch))
        return switch

    def connect(self, link: Link) -> bool:
        """Add a link, and say whether its ends were apart."""
        lower, upper = map(self.find, link)
        if lower != upper:
            self._next[lower] = upper
        return lower != upper


def tree_layout(placements: Placements, options: TreeOptions, previous: TreeLayout | None = None) -> TreeLayout:
    """Put every host that has a fabric under its nearest switch, with one root for each fabric."""
    by_path = grouped(placements, lambda host: placements[host].fabric)
    left_out = in_order(by_path.pop((), []))
    if not by_path:
        raise RackwiseError("no host has a place in the fabric, so there is no tree")
    check_names(itertools.chain.from_iterable(by_path.values()))

    fabrics = _Fabrics()
    parents, dropped = _choose_parents(by_path, fabrics)
    by_fabric = grouped(_grow(by_path, parents), lambda top: fabrics.find(top.label))
    roots = [_join(tops, f"{tops[0].label}-root", "joins the parts of one fabric") for tops in by_fabric.values()]
    if options.join_roots:
        roots = [_join(roots, "root", "joins fabrics that have no link between them")]
    tree = TreeLayout(_switches(roots, {}), tuple(left_out), tuple(_warnings(roots, dropped, left_out, options)))
    adopted = inherited_names(tree, previous) if previous and previous.adopted else {}
    return replace(tree, switches=_switches(roots, adopted), adopted=adopted) if adopted else tree


def with_domains_as_switches(placements: Placements) -> Placements:
    """For a Slurm without blocks, where no fabric is known. One root lets jobs span domains, as blocks would."""
    if any(place.fabric for place in placements.values()) or not any(place.domain for place in placements.values()):
        return placements
    units = Counter(domain for domain, __ in {(place.domain, place.sub_domain) for place in placements.values()})

    def path(place: Placement) -> tuple[str, ...]:
        if place.domain is None:
            return ("no-domain", _ALL_DOMAINS)
        below = [unit_label(place.domain, place.sub_domain)] if place.sub_domain and units[place.domain] > 1 else []
        return (*below, place.domain, _ALL_DOMAINS)

    return {host: Placement(path(place)) for host, place in placements.items()}


def _choose_parents(by_path: Mapping[tuple[str, ...], list[str]], fabrics: _Fabrics) -> tuple[dict[str, str], set[str]]:
    """Each switch's parent, and the switches that lost a link. Links that more hosts use come first."""
    users: Counter[Link] = Counter()
    for path, hosts in by_path.items():
        users.update({link: len(hosts) for link in itertools.pairwise(path) if link[0] != link[1]})
    parents: dict[str, str] = {}
    dropped = []
    for link in sorted(users, key=lambda link: (-users[link], link)):
        if link[0] not in parents and fabrics.connect(link):
            parents[link[0]] = link[1]
        else:
            dropped.append(link)
    for link in dropped:
        fabrics.connect(link)
    return parents, {switch for switch, __ in dropped}


def _grow(by_path: Mapping[tuple[str, ...], list[str]], parents: Mapping[str, str]) -> list[_Branch]:
    """The top switches of the trees. Growing them from the hosts leaves out any branch that has none."""
    nodes: dict[str, _Branch] = {}
    for path, hosts in by_path.items():
        switch: str | None = path[0]
        while switch is not None and switch not in nodes:
            nodes[switch] = _Branch(switch)
            switch = parents.get(switch)
        nodes[path[0]].hosts += hosts

    tops: list[_Branch] = []
    for label in sorted(nodes, key=natural_key):
        (nodes[parents[label]].children if label in parents else tops).append(nodes[label])
    for node in nodes.values():
        if node.hosts and node.children:  # Slurm allows a switch only one or the other
            node.children.append(_Branch(f"{node.label}-hosts", node.hosts, purpose=f"the hosts on {node.label}"))
            node.hosts = []
    return tops


def _join(nodes: list[_Branch], label: str, purpose: str) -> _Branch:
    return nodes[0] if len(nodes) == 1 else _Branch(label, children=nodes, purpose=purpose)


def _switches(roots: Sequence[_Branch], adopted: Mapping[str, str]) -> tuple[Switch, ...]:
    """The switches from the top down, under names that Slurm takes."""
    nodes = list(roots)
    for node in nodes:
        nodes.extend(node.children)
    # A real switch whose name is safe keeps it, whatever other names turn into.
    by_claim = sorted(nodes, key=lambda node: (bool(node.purpose), safe_name(node.label) != node.label, node.label))
    book = NameBook()
    names = {node: book.claim_like(node.label) for node in by_claim}
    if adopted:
        book = NameBook()
        adopted_first = sorted(by_claim, key=lambda node: names[node] not in adopted)
        names = {node: book.claim_like(adopted.get(names[node], names[node])) for node in adopted_first}
    return tuple(
        Switch(
            names[node],
            tuple(in_order(node.hosts)),
            tuple(names[child] for child in node.children),
            node.purpose or ("" if names[node] == node.label else node.label),
        )
        for node in nodes
    )


def _warnings(roots: Sequence[_Branch], dropped: set[str], left_out: list[str], options: TreeOptions) -> Iterator[str]:
    if left_out:
        yield (
            "hosts with no place in the fabric are under no switch, so Slurm gives them one-node jobs at most: "
            + abridge(left_out)
        )
    if dropped:
        yield f"hosts disagree on what lies above these switches, and the majority was followed: {abridge(dropped)}"
    if len(roots) > 1:
        yield (
            f"there are {len(roots)} fabrics with no link between them ({abridge([root.label for root in roots])}), "
            f"and no job can span two; set {options.prefix}join_roots to allow that"
        )
