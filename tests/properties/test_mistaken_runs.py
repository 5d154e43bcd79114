"""Whatever mistaken runs come between, a good run gives the files and labels that it would have given without them.

Two sites get the same good runs of a changing fleet, and one of them gets the mistakes too.
"""

import difflib
import random

import pytest
from properties.harness import EFFORT
from support.changing_fleet import CPU, DRIVER_DOWN, OFF, UP, ZERO_UUID, Host, Site, having, lacking, only

from examples.simulated_fleet.infiniband import Network

NAMED = {"nvlink": {"kind": "block", "cluster_default": True}, "fabric": {"kind": "tree"}, "anywhere": "flat"}
RACKS, MOST_TRAYS, GOOD_RUNS = range(1, 10), 6, 4
CPUS = ("c1", "c2", "c3")


class Story:
    def __init__(self, seed, folder, installs):
        self.rng = rng = random.Random(seed)
        self.folder, self.installs, self.log = folder, installs, []
        self.placed = set()
        self.size, self.per_domain = rng.randint(2, MOST_TRAYS - 1), rng.choice([1, 1, 2, 3])
        self.has_racks, self.declares_domains, self.is_scanned = (rng.random() < odds for odds in (0.8, 0.25, 0.4))
        self.given = rng.choice([{}, {}, {}, {"slurm_topology": "tree"}, {"slurm_topologies": NAMED}]) | {
            "slurm_block_sizes": rng.choice([[], [], [self.size, 4 * self.size], [2, 8]]),
            "slurm_block_names": rng.choice(["position", "position", "rack"]),
            "slurm_nodes": rng.random() < 0.15,
        }
        self.version = "24.11.5" if "slurm_topologies" not in self.given and rng.random() < 0.15 else "26.05.1"
        self.hosts = self._racks("r", rng.sample(RACKS, rng.randint(2, 5))) | {name: self._cpu() for name in CPUS}

    def site(self, name):
        nodes = [
            *CPUS,
            *(f"{fleet}{rack}n{tray + 1}" for fleet in "rx" for rack in RACKS for tray in range(MOST_TRAYS)),
        ]
        plugin = self.given.get("slurm_topology", "block")
        slurm = {"nodes": nodes, "plugin": plugin, "version": self.version} if self.installs else None
        return Site(self.folder / name, slurm, slurm_version=self.version, **self.given)

    def _cpu(self):
        return Host(0, {} if self.is_scanned else {"fabric": ["leaf-cpu", "spine"]}, CPU)

    def _tray(self, fleet, rack):
        clique = (rack - 1) // self.per_domain + (1 if fleet == "r" else 101)
        variables = {} if self.is_scanned else {"fabric": [f"leaf-{fleet}{rack}", "spine"]}
        variables |= {"rack": f"{fleet}{rack}"} if self.has_racks else {}
        return Host(clique, variables | ({"domain": f"d{clique}"} if self.declares_domains else {}))

    def _racks(self, fleet, racks):
        sizes = {rack: self.size - (self.rng.random() < 0.15) for rack in racks}
        return {f"{fleet}{rack}n{tray + 1}": self._tray(fleet, rack) for rack in racks for tray in range(sizes[rack])}

    def _some(self, names, odds=None):
        """Single hosts, or whole racks."""
        names, odds = list(names), odds or self.rng.choice([0.1, 0.5, 0.8])
        if self.rng.random() < 0.5:
            return [name for name in names if self.rng.random() < odds] or names[:1]
        racks = [rack for rack in dict.fromkeys(name[:2] for name in names) if self.rng.random() < odds]
        return [name for name in names if name[:2] in racks] or names[:1]

    def _trays(self, *conditions):
        return [name for name, host in self.hosts.items() if host.condition in conditions]

    def fall_sick(self):
        """A host that has never been placed stays sick, since whichever run first places it has news and no mistake."""
        self.hosts = having(UP, self.hosts, self.placed.intersection(self._trays(DRIVER_DOWN, OFF)))
        for condition in (DRIVER_DOWN, OFF):
            if self.rng.random() < 0.5 and len(self._trays(UP)) > 2 * self.size:
                self.hosts = having(condition, self.hosts, self._some(self._trays(UP), 0.15)[: self.size])

    def change(self):
        """For real."""
        self.hosts = having(UP, self.hosts, [name for name in self._trays(DRIVER_DOWN, OFF) if self._recovers(name)])
        rack, tray = self.rng.choice(RACKS), self.rng.randint(1, MOST_TRAYS)
        kind = self.rng.choice(["nothing", "a rack comes", "a tray comes", "a rack goes", "a tray goes"])
        if kind == "a rack comes":
            self.hosts = self._racks("r", [rack]) | self.hosts
        elif kind == "a tray comes":
            self.hosts = {f"r{rack}n{tray}": self._tray("r", rack)} | self.hosts
        elif kind != "nothing" and len(self._trays(UP)) > 2 * self.size:
            self.hosts = lacking(self.hosts, self.rng.choice(self._trays(UP))[: 2 if kind == "a rack goes" else None])

    def _recovers(self, name):
        return name not in self.placed and self.rng.random() < 0.7

    def arrive_in_parts(self, site):
        """Racks come, and limited runs are the first to see them."""
        new = self._racks("r", [rack for rack in self.rng.sample(RACKS, 3) if f"r{rack}n1" not in self.hosts])
        self.hosts = new | self.hosts
        for __ in range(self.rng.randint(1, 3) if new else 0):
            self.run(site, "limited", self.hosts, self._some(new))

    def mistake(self, site, is_first):
        # A first run that gives Slurm a part of the fleet, or lists only a part, looks like a fleet that then grows.
        kinds = ["foreign", "CPU nodes", *(() if is_first and self.installs else ("limited", "zero UUIDs"))]
        kind = self.rng.choice(kinds if is_first else [*kinds, "partial", "partial", "namesakes", "no variables"])
        hosts, limit, given = self.hosts, None, {}
        if kind == "limited":
            limit = self._some(hosts)
        elif kind == "partial":
            hosts = only(hosts, self._some(hosts))
        elif kind == "CPU nodes":
            hosts = only(hosts, CPUS)
        elif kind == "zero UUIDs":
            hosts = having(ZERO_UUID, hosts, self._some(self._trays(UP), self.rng.choice([0.3, 1])))
        elif kind == "no variables":
            hosts = {name: host._replace(variables={}) for name, host in hosts.items()}
        else:
            hosts = self._racks("x", self.rng.sample(RACKS, self.rng.randint(1, 4)))
        if kind == "namesakes":
            hosts |= dict.fromkeys(self._some(self._trays(UP), 0.2)[:2], self._tray("x", 1))
        if self.installs and not is_first and self.rng.random() < 0.5:
            given["slurm_allow_removal"] = True
        if self.installs and is_first:
            given["slurm_hosts"] = CPUS[0]
        self.run(site, kind, hosts, limit, **given)

    def run(self, site, kind, hosts, limit=None, **given):
        if self.is_scanned:
            given["infiniband_files"] = [self._dump(self.hosts if hosts.keys() <= self.hosts.keys() else hosts)]
        failure = site.run(hosts, limit, **given)
        listed = " ".join(
            name + ("" if each.condition == UP else f"({each.condition})") for name, each in hosts.items()
        )
        self.log.append(f"{kind}: {listed}; limit {limit}; {failure or 'done'}")
        return failure

    def _dump(self, hosts):
        network = Network()
        for number, (name, host) in enumerate(hosts.items(), 1):
            for rail in range(2):
                network.link(f"{name[:2]}-{rail}", f"spine-{name[0] == 'x':d}")
                if host.condition != OFF:
                    network.plug(16 * number + rail, f"{name} mlx5_{rail}", f"{name[:2]}-{rail}")
        path = self.folder / "ibnetdiscover.txt"
        path.write_text(network.dump())
        return str(path)


def lines_of(site):
    return [f"{name}: {line}" for name, text in sorted(site.files().items()) for line in text.splitlines()]


@pytest.mark.parametrize("installs", [False, True], ids=["proposed", "installed"])
@pytest.mark.parametrize("seed", range(10 * EFFORT))
def test_mistakes_leave_no_trace(tmp_path, seed, installs):
    story = Story(seed, tmp_path, installs)
    careful, careless = story.site("careful"), story.site("careless")
    for number in range(GOOD_RUNS):
        story.fall_sick()
        for __ in range(mistakes := story.rng.choice([0, 1, 1, 2, 4])):
            story.mistake(careless, is_first=number == 0)
        if number and not installs and not mistakes:
            story.arrive_in_parts(careless)
        elif number:
            story.change()
        story.placed |= {name for name, host in story.hosts.items() if host.condition == UP}
        for site in (careful, careless):
            assert story.run(site, "good", story.hosts, slurm_allow_removal=True) is None
        differences = list(difflib.unified_diff(lines_of(careful), lines_of(careless), n=1))
        assert not differences, "\n".join([str(story.given), *story.log, *differences])

    settled = careless.stored()
    story.run(careless, "good", story.hosts)
    assert careless.stored() == settled
