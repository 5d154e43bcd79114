"""Names for groups of switches, which last when a switch is lost or swapped."""

from __future__ import annotations

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set

from .....module_utils._node.base.ordering import grouped, natural_key
from .....module_utils._node.labels.syntax import fit, is_valid_value
from ...model.placement import Placements
from .levels import Group
from .overlap import Plugs

_TIERS = ("leaf", "spine", "core")
_NUMBER = re.compile(r"[0-9]+")


def propose_names(
    homes: Mapping[str, Group], plugs: Plugs, own_names: Mapping[str, str], expect_rails: bool
) -> dict[Group, str]:
    """For one fabric. Any rail's switch can go, so where there are rails a group is named after its first host."""
    residents = grouped(homes, lambda host: homes[host])
    first_hosts = defaultdict(list)
    for home, hosts in residents.items():
        first = _first_host(hosts, plugs)
        for group in home.path():
            first_hosts[group].append((home.level, natural_key(first)))

    leaves = [group for group in residents if group.level == 0]
    has_rails = any(len(leaf.switches) > 1 for leaf in leaves) or (expect_rails and len(leaves) == 1)
    proposals = {}
    for group, candidates in first_hosts.items():
        own = own_names.get(min(group.switches)) if len(group.switches) == 1 and not has_rails else None
        proposals[group] = own or fit(f"{_tier(group)}-{min(candidates)[-1][1]}")
    return proposals


def settle_names(
    proposals: Mapping[Group, str], homes: Mapping[str, Group], previous: Placements, own_names: Mapping[str, str]
) -> dict[Group, str]:
    """A group keeps the name that most of its hosts knew it by. No two groups get the same name."""
    votes: Counter[tuple[Group, str]] = Counter()
    known = Counter((home, previous[host].fabric) for host, home in homes.items() if host in previous)
    for (home, fabric), count in known.items():
        votes.update(dict.fromkeys(zip(home.path(), fabric, strict=False), count))
    owners = {name: switch for switch, name in own_names.items()}

    def order(group: Group) -> tuple[str, str]:
        return proposals[group], min(group.switches, default="")

    def claim(vote: tuple[Group, str]) -> tuple[int, bool, str, tuple[str, str]]:
        group, name = vote
        return -votes[vote], name != proposals[group], name, order(group)

    names: dict[Group, str] = {}
    taken: set[str] = set()
    for group, name in sorted(votes, key=claim):
        is_anothers = name in owners and owners[name] not in group.switches
        if group not in names and name not in taken and not is_anothers and is_valid_value(name):
            names[group] = name
            taken.add(name)
    # Hosts that are away still hold their names.
    taken.update(name for place in previous.values() for name in place.fabric if name not in owners)
    for group in sorted(proposals.keys() - names.keys(), key=order):
        names[group] = _free_name(proposals[group], taken)
        taken.add(names[group])
    return names


def usable_names(switches: Mapping[str, str]) -> dict[str, str]:
    """The switches' own names as label values, less those that several share."""
    fitted = {switch: fit(name) for switch, name in switches.items()}
    counts = Counter(fitted.values())
    return {switch: name for switch, name in fitted.items() if name and counts[name] == 1}


def _tier(group: Group) -> str:
    if not group.switches:
        return "fabric"
    return _TIERS[group.level] if group.level < len(_TIERS) else f"tier{group.level}"


def _first_host(hosts: Iterable[str], plugs: Plugs) -> str:
    """The first of the series of names that has most cables, rather than a lone server that one switch takes along."""
    series = grouped(hosts, lambda host: _NUMBER.sub("", host).strip())
    main = min(series, key=lambda stem: (-sum(len(plugs[host]) for host in series[stem]), stem))
    return min((host.strip() for host in series[main]), key=natural_key)


def _free_name(wanted: str, taken: Set[str]) -> str:
    names = itertools.chain([wanted], (fit(f"{wanted}-{number}") for number in itertools.count(2)))
    return next(name for name in names if name not in taken)
