"""OcaVersion and CpuProfile on synthetic machines."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.node import cpu_profile, oca_version
from support.checks import judge
from support.node import model

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.oracle import answer_snap, bm_gpu_h100
from examples.simulated_fleet.processors import CPUS

SNAP, RPM = ("snap", "list", "oracle-cloud-agent"), ("rpm", "-q", "oracle-cloud-agent")
AGENT = {"oca": {"version": "1.39.0"}}
PERFORMANCE = {"cpu": {"governor": "performance"}}


@pytest.mark.parametrize("module", [oca_version, cpu_profile])
def test_oracles_node_passes_and_another_is_skipped(module):
    machine = Machine()
    bm_gpu_h100(machine)
    assert [judge(module.CHECK, each).status for each in (machine, model("cpu"))] == ["pass", "skipped"]


@pytest.mark.parametrize(
    ("version", "status"),
    [("1.100.0", "pass"), ("1.39.0", "pass"), ("1.39", "pass"), ("1.4.0", "fault"), ("Unknown", "unknown")],
)
def test_versions_compare_as_numbers(version, status):
    ubuntu, oracle_linux = Machine(), Machine()
    answer_snap(ubuntu, f"{version}-7")
    oracle_linux.answer(SNAP, installed=False)
    oracle_linux.answer(RPM, f"oracle-cloud-agent-{version}-7.el8.x86_64\n")
    assert [judge(oca_version.CHECK, each, AGENT).status for each in (ubuntu, oracle_linux)] == [status] * 2


def test_an_agent_that_is_installed_is_judged_anywhere():
    machine = Machine()
    machine.put("snap/oracle-cloud-agent/current/meta", **{"snap.yaml": ""})
    answer_snap(machine, "1.38.0-5")
    message = "Oracle Cloud Agent 1.38.0 needs to be updated to 1.39.0 or higher"
    assert judge(oca_version.CHECK, machine)[:3] == ("fault", message, "fix-software")
    assert judge(oca_version.CHECK, machine, {"oca": {"version": "1.38"}}).status == "pass"


@pytest.mark.parametrize(
    "answer", [{"timed_out": True}, {"installed": False}, {"stdout": "Name Version\noracle-cloud-agent  1.4"}]
)
def test_no_version_is_unknown(answer):
    machine = Machine()
    machine.answer(SNAP, **answer)
    machine.answer(RPM, installed=False)
    assert judge(oca_version.CHECK, machine, AGENT).status == "unknown"


def test_an_agent_that_is_not_installed():
    machine = Machine()
    machine.put("sys/class/dmi/id", chassis_asset_tag="OracleCloud.com")
    machine.answer(SNAP, installed=False)
    machine.answer(RPM, "package oracle-cloud-agent is not installed\n", exit_code=1)
    assert [judge(oca_version.CHECK, machine, expect).status for expect in (AGENT, None)] == ["fault", "warn"]


def with_governors(*governors):
    machine = model("cpu")
    for cpu, governor in enumerate(governors):
        machine.put(f"{CPUS}/cpu{cpu}/cpufreq", scaling_governor=governor)
    return machine


def test_a_governor_that_saves_power():
    machine = with_governors("performance", "powersave", "powersave", "")
    message = "the governor is powersave, not performance, on CPU 1-2"
    assert judge(cpu_profile.CHECK, machine, PERFORMANCE)[:3] == ("fault", message, "reconfigure")
    assert judge(cpu_profile.CHECK, with_governors("powersave")).status == "warn"
    declared = judge(cpu_profile.CHECK, with_governors("powersave"), {"cpu": {"governor": "powersave"}})
    assert declared[:2] == ("pass", "CPU profile is set to powersave")


def test_an_unreadable_governor_is_unknown_unless_its_cpu_is_offline():
    machine = with_governors("performance", "")
    assert judge(cpu_profile.CHECK, machine, PERFORMANCE).status == "unknown"
    machine.put(CPUS, online="0,2-31")
    assert judge(cpu_profile.CHECK, machine, PERFORMANCE).status == "pass"
    del machine.files[f"{CPUS}/online"]
    machine.put(f"{CPUS}/cpu1", online=0)
    assert judge(cpu_profile.CHECK, machine, PERFORMANCE).status == "pass"


def test_virtual_machines_are_skipped():
    machine = with_governors("powersave")
    machine.files["proc/cpuinfo"] = machine.files["proc/cpuinfo"].replace(" fpu ", " fpu hypervisor ")
    assert judge(cpu_profile.CHECK, machine, PERFORMANCE).status == "skipped"
