"""A real slurmd, whose hwloc reads a synthetic machine, registers under the line that we write for that machine."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm.config import read_config
from support.processors import ARROW_LAKE, hybrid, with_cores
from unit.slurm.test_node_resources import plan

MACHINES = {
    "hybrid": lambda: hybrid(6, 8),
    "hybrid without threads": lambda: hybrid(8, 16, threads=1, model=ARROW_LAKE),
    "a thread offline": lambda: with_cores([2, 2, 2, 1]),
}


def state_under(lab, machine, parameters, uses_ecores=None):
    machine.write(lab.folder / "machine")
    lab.configure_real("Include node.conf", None, f"{parameters}\n")
    uses_ecores = read_config(str(lab.folder / "slurm.conf")).allows_ecores if uses_ecores is None else uses_ecores
    fields = " ".join(f"{key}={value}" for key, value in plan(machine, uses_ecores).nodes["n"].fields.items())
    (lab.folder / "node.conf").write_text(f"NodeName=n NodeAddr=127.0.0.1 {fields}\n")
    lab.start()
    return lab.start_node("n", "/lab/machine")["State"]


@pytest.mark.parametrize("parameters", ["", "SlurmdParameters=allow_ecores"])
@pytest.mark.parametrize("name", MACHINES)
def test_slurmd_accepts_the_line_of_an_uneven_machine(lab, name, parameters):
    assert state_under(lab, MACHINES[name](), parameters) == "IDLE"


def test_slurmd_refuses_a_line_that_counts_efficiency_cores(lab):
    assert "INVALID_REG" in state_under(lab, hybrid(6, 8), "", uses_ecores=True)
