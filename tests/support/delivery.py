"""A synthetic delivery of two racks, with its order and its cabling plan, and the steps of ``accept`` to run on it."""

import json

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.acceptance import (
    check_acceptance,
    write_acceptance,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.active_tests import plan_tests, run_tests
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import count_answers, record_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.health import record_health

from examples.simulated_fleet.infiniband import Network, rail_leaves
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.models import MODELS
from examples.simulated_fleet.nameplates import add_nameplates

from .engine import PretendRun

RACKS = {rack: [f"{rack}{number}" for number in range(1, 4)] for rack in "ab"}
HOSTS = [host for hosts in RACKS.values() for host in hosts]
# What the model has.
ORDER = {
    "gpu": {"count": 4, "driver": ">=580.95"},
    "rdma": {"ports": 4, "rate_gbps": 400, "firmware": "28.41.1000"},
    "machine": {"memory_gib": 1024},
}


class Delivery:
    """Spoil ``machines`` and ``network``, and then ``unpack`` it."""

    def __init__(self, folder):
        self.folder, self.machines, self.network = folder, {host: Machine(host) for host in HOSTS}, Network()
        for host, machine in self.machines.items():
            MODELS["gb200"](machine)
            add_nameplates(machine)
            self.network.add_host(machine, rail_leaves(machine, host[0]), spines=2)
        (folder / "plan.csv").write_text(self.network.plan())

    def reword(self, host, old, new):
        machine = self.machines[host]
        machine.files.update({path: text.replace(old, new) for path, text in machine.files.items()})
        for call in machine.calls.values():
            call["stdout"] = call["stdout"].replace(old, new)

    def spoil(self):
        """Old software throughout, half a host's memory, a rack's rails swapped, and a host on the wrong leaves."""
        for host in HOSTS:
            self.reword(host, "580.105.08", "570.86.15")
            self.reword(host, "28.41.1000", "28.39.1002")
        self.reword("a2", f"{2**29} kB", f"{2**28} kB")
        self.reword("a2", f"{2**30} kB", f"{2**29} kB")
        self.network.swap_rails(RACKS["b"], "mlx5_1", "mlx5_2")
        self.network.move_host("a3", rail_leaves(self.machines["a3"], "b"))
        return self

    def unpack(self, **given):
        (self.folder / "fabric.out").write_text(self.network.dump())
        hosts = {
            host: {"root": str(machine.write(self.folder / "roots" / host)), "rack": host[0], "expect": ORDER}
            for host, machine in self.machines.items()
        }
        files = {"infiniband_files": "fabric.out", "cabling_plan_files": "plan.csv"}
        return PretendRun(self.folder, hosts, given={**{k: [str(self.folder / v)] for k, v in files.items()}, **given})


def accept(run):
    """Gives the last step's result and the hosts of ``acceptance.json``."""
    checked = run.once(check_acceptance)
    if checked.get("failed"):
        return checked, None
    run.on_each(record_facts)
    run.once(count_answers)
    run.on_each(record_health)
    while run.once(plan_tests)["turns"]:
        run.on_each(run_tests)
    result, path = run.once(write_acceptance), run.state / "acceptance.json"
    return result, json.loads(path.read_text())["hosts"] if path.exists() else None
