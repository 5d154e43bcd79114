"""A real slurmd, whose hwloc reads a synthetic machine, registers under the line that we write for that machine."""

import time

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.config import read_config
from support.processors import ARROW_LAKE, hybrid, with_cores
from support.slurm_lab import DEADLINE, SLURM_CONF, SLURMD_CONF
from unit.slurm.test_node_resources import plan

MACHINES = {
    "hybrid": lambda: hybrid(6, 8),
    "hybrid without threads": lambda: hybrid(8, 16, threads=1, model=ARROW_LAKE),
    "a thread offline": lambda: with_cores([2, 2, 2, 1]),
}


def state_under(lab, machine, parameters, uses_ecores=None):
    machine.write(lab.folder / "machine")
    conf = lab.folder / "slurm.conf"
    conf.write_text(settings := SLURMD_CONF.replace("SlurmdParameters=config_overrides", parameters))
    uses_ecores = read_config(str(conf)).allows_ecores if uses_ecores is None else uses_ecores
    fields = " ".join(f"{key}={value}" for key, value in plan(machine, uses_ecores).nodes["n"].fields.items())
    common = SLURM_CONF.replace("TopologyPlugin=topology/{plugin}", "")
    conf.write_text(common.format(nodes=f"NodeName=n NodeAddr=127.0.0.1 {fields}") + settings)
    lab.start()
    (lab.folder / "cgroup.conf").write_text("CgroupPlugin=disabled\n")
    (lab.folder / "spool").mkdir()
    lab.run("env", "HWLOC_FSROOT=/lab/machine", "HWLOC_COMPONENTS=linux,stop", "slurmd", "-N", "n")
    deadline = time.monotonic() + DEADLINE
    while "SlurmdStartTime=None" in (shown := lab.run("scontrol", "show", "node", "n").stdout):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return shown.partition(" State=")[2].split()[0]


@pytest.mark.parametrize("parameters", ["", "SlurmdParameters=allow_ecores"])
@pytest.mark.parametrize("name", MACHINES)
def test_slurmd_accepts_the_line_of_an_uneven_machine(lab, name, parameters):
    assert state_under(lab, MACHINES[name](), parameters) == "IDLE"


def test_slurmd_refuses_a_line_that_counts_efficiency_cores(lab):
    assert "INVALID_REG" in state_under(lab, hybrid(6, 8), "", uses_ecores=True)
