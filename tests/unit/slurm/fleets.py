"""Fleets for the layout tests, and ways to look at a layout that do not go through the library."""

import itertools
import re

from ansible_collections.rackwise.fleet.plugins.filter.slurm import slurm_blocks
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import plain_placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.sources.model import (
    parse_model,
)


def fleet(**domains):
    """``fleet(a={"r1": 4}, b=8)``: domain a has four hosts in sub-domain r1, and b has eight in none."""
    placements = {}
    for domain, units in domains.items():
        for unit, count in units.items() if isinstance(units, dict) else [(None, units)]:
            for number in range(1, count + 1):
                placements[f"{domain}-{unit or 'x'}-n{number:02}"] = {
                    "domain": domain,
                    "sub_domain": unit,
                    "rack": unit,
                }
    return placements


def racks(*counts):
    """Sub-domains r1, r2 and so on, of which those with no hosts are absent."""
    return {f"r{number}": count for number, count in enumerate(counts, start=1) if count}


def model(samples, name):
    """The placements in one of topograph's model files."""
    claims = parse_model((samples / "topology" / "models" / f"{name}.yaml").read_text(), name)
    return {claim.names[0]: plain_placement(claim.placement) for claim in claims}


def counts(layout):
    return [len(block["hosts"]) for block in layout["blocks"]]


def names(layout):
    return [block["name"] for block in layout["blocks"]]


def seats(layout):
    """Each host's block, as its position and its name."""
    return {host: (index, block["name"]) for index, block in enumerate(layout["blocks"]) for host in block["hosts"]}


def refused(layout):
    return [size for first, last in layout["refused_job_sizes"] for size in range(first, last + 1)]


def settings(text):
    """The lines of a topology.conf that Slurm reads."""
    return [line for line in re.sub(r"#.*", "", text).splitlines() if line]


class RandomFleet:
    """An irregular fleet, with block sizes to go with it, that changes a step at a time."""

    def __init__(self, rng):
        self.rng = rng
        self.base = rng.choice([2, 3, 4, 6, 9])
        self.sizes = [self.base * 2**power for power in [0, *sorted(rng.sample(range(1, 5), rng.randint(0, 2)))]]
        self.placements = {}
        self._away = []
        self._serial = itertools.count(1)
        for __ in range(rng.randint(1, 5)):
            self._add_domain()

    def layout(self, previous=None, **options):
        return slurm_blocks(self.placements, **{"block_sizes": self.sizes, "previous": previous, **options})

    def change(self):
        steps = [
            self._leave,
            self._leave,
            self._return,
            self._add_domain,
            self._add_unit,
            self._add_hosts,
            self._recable,
        ]
        self.rng.choice(steps)()

    def _add(self, place, count):
        self.placements |= {f"n{next(self._serial)}": place for __ in range(count)}

    def _unit_size(self):
        return self.rng.choice([self.base, self.base, self.base - 1, self.rng.randint(1, 3 * self.base)])

    def _some_place(self):
        return self.rng.choice(list(self.placements.values()))

    def _add_domain(self):
        rng = self.rng
        spine = rng.randint(1, 2)
        place = {"domain": f"d{rng.randrange(10**6)}", "fabric": [f"leaf{spine}{rng.randint(1, 2)}", f"spine{spine}"]}
        numbered = [f"rack-{number:02}" for number in rng.sample(range(7), rng.randint(1, 5))]
        worded = rng.sample(["ash", "elm", "fir", "oak", None], rng.randint(1, 4))
        for unit in rng.choice([[None], numbered, worded]):
            self._add({**place, "sub_domain": unit, "rack": unit}, self._unit_size())

    def _add_unit(self):
        unit = f"rack-{self.rng.randrange(9):02}"
        self._add({**self._some_place(), "sub_domain": unit, "rack": unit}, self._unit_size())

    def _add_hosts(self):
        self._add(self._some_place(), self.rng.randint(1, 3))

    def _recable(self):
        self.placements[self.rng.choice(list(self.placements))] = self._some_place()

    def _leave(self):
        target, everyone = self._some_place(), list(self.placements)
        domain = [host for host in everyone if self.placements[host]["domain"] == target["domain"]]
        unit = [host for host in domain if self.placements[host] == target]
        leaving = self.rng.choice([domain, unit, self.rng.sample(everyone, min(3, len(everyone)))])
        if len(leaving) < len(everyone):
            self._away.append({host: self.placements.pop(host) for host in leaving})

    def _return(self):
        if self._away:
            self.placements |= self._away.pop(self.rng.randrange(len(self._away)))
