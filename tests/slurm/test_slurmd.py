"""Real node daemons hold simulated machines against our node lines and gres.conf, with no config_overrides."""

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.node_files import plan_node_files
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.nodes import NodeChoices, SlurmHost
from support.node import model, read
from support.slurm_lab import NEW, wait_for
from unit.slurm.test_node_lines import with_cards
from unit.sources.surveys import variables

from examples.simulated_fleet.nvidia import H100

pytestmark = pytest.mark.parametrize("suite", [NEW])

WITH_THREADS, GRACE = "package:2 core:8 pu:2", "package:2 core:8 pu:1"
H100_TYPE = "nvidia_h100_80gb_hbm3"
NVIDIA = [f"/dev/nvidia{minor}" for minor in range(8)]
AMD = [f"/dev/dri/renderD{minor}" for minor in range(128, 192)]
REBELLIONS = [f"/dev/rbln{number}" for number in range(4)]


def start_cluster(lab, machines):
    hosts = []
    for name, machine in machines.items():
        # slurmd measures the memory of the machine that runs the test.
        machine.put("proc", meminfo="MemTotal: 524288 kB")
        for node in (0, 1):
            machine.put(f"sys/devices/system/node/node{node}", meminfo=f"Node {node} MemTotal: 262144 kB")
        hosts.append(SlurmHost(name, read(machine).facts, NodeChoices(options=lab.address(name))))
    planned = plan_node_files(hosts, variables(), {})
    for name, text in planned.files.items():
        (lab.folder / name).write_text(text)
    lab.configure_real("Include rackwise-nodes.conf", None, "GresTypes=gpu,npu\n")
    lab.start()


def given(lab, node, gres):
    """What a job is told of its GPUs, and the cores that Slurm chose for it."""
    script = "echo $CUDA_VISIBLE_DEVICES; scontrol --details show job $SLURM_JOB_ID | grep -o 'CPU_IDs=[0-9][^ ]*'"
    gpus, cpus = lab.run_job(script, f"--nodelist={node}", f"--gres={gres}", "--gres-flags=enforce-binding").split()
    return gpus, cpus.removeprefix("CPU_IDs=")


def test_each_kind_of_machine_registers_and_its_jobs_get_devices(lab):
    kinds = {
        "cpu": (WITH_THREADS, "(null)"),
        "h100": (WITH_THREADS, "gpu:nvidia_h100_80gb_hbm3:8(S:0-1)"),
        "gb200": (GRACE, "gpu:nvidia_gb200:4(S:0-1)"),
        "mi300x": (WITH_THREADS, "gpu:amd_instinct_mi300x_oam:8(S:0-1)"),
        "mi300x_cpx": (WITH_THREADS, "gpu:amd_instinct_mi300x_oam:64(S:0-1)"),
        "rebel": (WITH_THREADS, "npu:rbln-cr13:4(S:0-1)"),
    }
    lab.add_devices(*NVIDIA, *AMD, *REBELLIONS)
    start_cluster(lab, {name: model(name) for name in kinds})
    for name, (shape, gres) in kinds.items():
        shown = lab.start_node(name, shape)
        assert (name, shown["State"], shown["Gres"]) == (name, "IDLE", gres)

    # The GPUs with the first four minors are on the second socket, whose threads Slurm numbers from 16.
    gpu, cpus = given(lab, "h100", "gpu:nvidia_h100_80gb_hbm3:1")
    assert (int(gpu) < 4) == (int(cpus.partition("-")[0]) >= 16)
    assert lab.run_job("echo $CUDA_VISIBLE_DEVICES", "--gres=gpu:nvidia_gb200:4") == "0,1,2,3\n"
    assert lab.run_job("echo $ROCR_VISIBLE_DEVICES", "--nodelist=mi300x", "--gres=gpu:8") == "0,1,2,3,4,5,6,7\n"
    assert lab.run_job("echo $SLURMD_NODENAME", "--gres=npu:rbln-cr13:4") == "rebel\n"


def test_a_machine_with_fewer_cores_than_its_line_is_refused(lab):
    start_cluster(lab, {"n": model("cpu")})
    assert "INVALID_REG" in lab.start_node("n", "package:2 core:7 pu:2")["State"]


def start_with_mig(lab, ours, detected):
    """fake_gpus.conf is Slurm's own stand-in for NVML. The names are those that its gpu_nvml.c makes."""
    lab.add_devices(*NVIDIA)
    start_cluster(lab, {"n": with_cards((H100, None), (H100, ours))})
    names = [H100_TYPE, *(f"{H100_TYPE}_{profile}" for profile in detected)]
    (lab.folder / "fake_gpus.conf").write_text(
        "".join(f"{name}|32|0-15|(null)|{NVIDIA[n]}|(null)|nvidia_gpu_env\n" for n, name in enumerate(names))
    )
    return lab.start_node("n", WITH_THREADS)["State"]


def test_mig_types_match_what_slurm_detects(lab):
    profiles = ["1g.10gb", "1g.10gb+me", "4g.40gb"]
    assert start_with_mig(lab, profiles, profiles) == "IDLE"
    assert [given(lab, "n", f"gpu:{H100_TYPE}_{profile}:1")[0] for profile in profiles] == ["1", "2", "3"]


def test_a_mig_type_without_its_plus_is_refused(lab):
    assert "INVALID_REG" in start_with_mig(lab, ["1g.10gb_me"], ["1g.10gb+me"])


def test_slurmd_exits_without_a_device_and_the_node_shows_no_reason(lab):
    lab.add_devices(*NVIDIA[:7])
    start_cluster(lab, {"n": model("h100")})
    lab.launch_node("n", WITH_THREADS)
    wait_for(lambda: "fatal: can't stat gres.conf file /dev/nvidia7" in lab.node_log("n"), "slurmd to give up")
    living = "grep '(slurmd) [^Z]' /proc/*/stat"  # nothing in the lab reaps a daemon
    wait_for(lambda: not lab.run("sh", "-c", living, check=False).stdout, "slurmd to exit")
    shown = lab.show_node("n")
    assert (shown["SlurmdStartTime"], shown.get("Reason")) == ("None", None)
