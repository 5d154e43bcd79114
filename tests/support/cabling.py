"""A synthetic delivery whose cabling can be audited, without Ansible."""

import re
import tempfile

from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.cpu import CpuFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.gpu import GpuFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import NodeFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.npu import NpuFacts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.rdma import (
    Netdev,
    RdmaDevice,
    RdmaFacts,
    RdmaPort,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.topology import TopologyFacts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.cabling.audit import audit_cabling
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.acceptance.cabling.plan import read_plan
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.members import read_member
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.facts import load_record, store_record
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.run_notes import RunNotes

from .engine import prefixed


def variables_of(**values):
    return Variables(prefixed(values).get)


def guid_of(host, rail):
    return 0x0002C90300000000 + 0x100 * int(re.search("[0-9]+", host)[0]) + 0x10 * rail


def adapter(host, rail, ethernet=False, up=True):
    digits = f"{guid_of(host, rail):016x}"
    guid, mac = ":".join(re.findall("....", digits)), ":".join(re.findall("..", digits[4:]))
    netdev = Netdev(f"ens{rail}np0", mac, carrier=up) if ethernet else Netdev(f"ib{rail}")
    states = ("ACTIVE", "LinkUp") if up else ("DOWN", "Polling")
    port = RdmaPort(1, *states, 400, "Ethernet" if ethernet else "InfiniBand", guid, (netdev,))
    address, description = f"0000:{0x1A + rail:02x}:00.0", f"{host} HCA-{rail + 1}"
    return RdmaDevice(f"mlx5_{rail}", "physical", address, node_guid=guid, description=description, ports=(port,))


def facts_with(*devices):
    return NodeFacts(CpuFacts(), GpuFacts(), NpuFacts(), RdmaFacts(devices=devices), TopologyFacts())


class Delivery:
    def __init__(self, folder, hosts):
        self.folder, self.hosts, self.silent = folder, list(hosts), set()
        self.state, self.host_variables = State(str(folder / "state")), {}
        self.new_run()

    def new_run(self):
        self.notes = RunNotes(tempfile.mkdtemp(dir=self.folder))

    def record(self, host, *devices):
        store_record(self.state, host, facts_with(*devices))

    def saved(self, name, text):
        (self.folder / name).write_text(text)
        return str(self.folder / name)

    def audit(self, plan, *dumps, hosts=None, **values):
        variables = variables_of(
            cabling_plan_files=[self.saved("plan.csv", plan)],
            infiniband_files=[self.saved(f"{number}.out", dump) for number, dump in enumerate(dumps)],
            **values,
        )
        members = [
            read_member(host, variables_of(**self.host_variables))._replace(
                record=load_record(self.state, host), answered=host not in self.silent
            )
            for host in self.hosts
        ]
        return audit_cabling(read_plan(variables), members, hosts or self.hosts, variables, self.state, self.notes)


def gist(objections):
    """Each one's gravity and hosts."""
    return [(each.gravity, " ".join(each.hosts)) for each in objections]
