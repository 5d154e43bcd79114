"""Runs of ``discover``, ``topology`` and the ``slurm`` role over a fleet of trays, quick enough to make thousands."""

import functools
import json
from typing import NamedTuple

from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import plain_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.retiring import retire_hosts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.slurm import install_topology
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.topology import plan_topology
from unit.slurm.test_installing import Controller, SlurmRun

from examples.simulated_fleet.nvidia import FULL_QUERY

from .node import model, read, remove

UP, DRIVER_DOWN, ZERO_UUID, OFF, CPU = "up", "driver down", "zero UUID", "off", "cpu"
FILES = ("topology.conf", "topology.yaml", "rackwise-nodes.conf", "gres.conf", "topology-labels.json", "graph.json")
_CLUSTER = "5e1f0000-0000-4000-8000-{:012x}"


class Host(NamedTuple):
    clique: int
    variables: dict
    condition: str = UP


@functools.cache
def _facts(condition):
    """As the probes read such a machine. Its adapters are left out, since every host would have the same GUIDs."""
    machine = model("cpu" if condition == CPU else "gb200")
    remove(machine, "infiniband")
    if condition == DRIVER_DOWN:
        machine.calls.clear()
        remove(machine, "driver/nvidia")
    elif condition == ZERO_UUID:
        call = machine.calls[FULL_QUERY]
        call["stdout"] = call["stdout"].replace(_CLUSTER.format(1), "00000000-0000-0000-0000-000000000000")
    facts = plain_facts(read(machine).facts)
    facts["rackwise_cpu"]["machine"]["hostname"] = None
    return json.dumps({"format": 1, "seen": "2026-01-01T00:00:00+00:00", "facts": facts})


def trays(racks, size, per_domain=1, prefix="r", **variables):
    """Rack ``r3`` has ``r3n1`` and so on."""
    return {
        f"{prefix}{rack}n{number}": Host((rack - 1) // per_domain + 1, {"rack": f"{prefix}{rack}", **variables})
        for rack in racks
        for number in range(1, size + 1)
    }


def having(condition, hosts, names):
    return hosts | {name: hosts[name]._replace(condition=condition) for name in names}


def only(hosts, names):
    return {name: host for name, host in hosts.items() if name in names}


def lacking(hosts, *prefixes):
    return {name: host for name, host in hosts.items() if not name.startswith(prefixes)}


class Site:
    """With ``slurm``, which has what slurm_info says, each run ends with the role."""

    def __init__(self, folder, slurm=None, **given):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.state, self.given, self.said = folder, folder / "state", given, ""
        self.controller = None if slurm is None else Controller(**{"nodes_elsewhere": slurm.get("nodes", []), **slurm})

    def run(self, hosts, limit=None, **given):
        """Gives the message of the step that failed, if one did."""
        for name, host in hosts.items():
            if host.condition != OFF and (limit is None or name in limit):
                record = self.state / "hosts" / name / "facts.json"
                record.parent.mkdir(parents=True, exist_ok=True)
                record.write_text(_facts(host.condition).replace(_CLUSTER.format(1), _CLUSTER.format(host.clique)))
        steps = [plan_topology, *([install_topology] if self.controller else [])]
        return self._take(steps, hosts, limit, {"slurm_enabled": bool(self.controller), **given})

    def retire(self, hosts, names):
        assert self._take([retire_hosts], hosts, None, {"target": list(names), "groups": {"all": list(hosts)}}) is None

    def _take(self, steps, hosts, limit, given):
        inventory = {name: host.variables for name, host in hosts.items()}
        run = SlurmRun(self.folder, inventory, given={**self.given, **given}, limit=limit and list(limit))
        run.controller = self.controller
        failure = None
        for step in steps:
            if (result := run.once(step)).get("failed"):
                failure = result["msg"]
                break
            run.lines += result.get("summary", ())
        self.said = " ".join(" ".join([*run.lines, *run.warnings]).split())
        return failure

    def text(self, file="topology.conf"):
        return self.controller.files[file] if self.controller else (self.state / file).read_text()

    def files(self):
        proposed = {name: (self.state / name).read_text() for name in FILES if (self.state / name).exists()}
        installed = self.controller.files if self.controller else {}
        return proposed | {f"installed {name}": text for name, text in installed.items()}

    def stored(self):
        """All but the hosts' records and the history."""
        paths = [*self.state.glob("*.*"), *self.state.glob("layouts/**/*.json")]
        return {str(path.relative_to(self.state)): path.read_text() for path in paths}
