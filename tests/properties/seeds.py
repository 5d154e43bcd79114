"""Valid synthetic input that several suites damage."""

from examples.simulated_fleet.adapters import add_connectx
from examples.simulated_fleet.amd import add_mi300x
from examples.simulated_fleet.kernel import add_running_kernel
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import GB200, Card, add_ecc_error, add_nvidia
from examples.simulated_fleet.oracle import answer_ip, answer_mlxlink, answer_mlxreg, answer_snap, answer_wpa_cli
from examples.simulated_fleet.processors import XEON, add_processors
from examples.simulated_fleet.rebellions import add_rebellions

LLDP_CHASSIS = {"id": {"type": "mac", "value": "02:00:00:00:00:01"}}
_PORT = {"id": {"type": "ifname", "value": "e0"}, "auto-negotiation": {"current": "10GbaseT"}}
LLDP = {"lldp": {"interface": [{"swp1": {"chassis": {"n1": LLDP_CHASSIS}, "port": _PORT}}]}}

CONFIG = {
    "format": 1,
    "expect": {
        "gpu": {"count": 2, "pcie_width": 16, "nvlinks": 18, "nvlink_gbytes": 25, "imex": True},
        "npu": {"count": 1},
        "rdma": {
            "rate_gbps": 400,
            "devices": ["mlx5_0/1", "mlx5_1"],
            "authenticated": 1,
            "addresses": True,
            "rttcc": False,
        },
        "cpu": {"governor": "performance"},
        "oca": {"version": "1.39.0"},
    },
    "checks": {"GpuEcc": {"mode": "report-only", "uncorrectable": 1}, "GpuXid": {"xids": {"94": "fault"}}},
    "silences": [{"check": "GpuEcc", "device": "0000:01:00.0", "reason": "to be swapped", "until": "2030-01-31"}],
    "timeout": 20,
    "interval": 300,
    "labels": {"example.org/rack": "r1"},
    "features_dir": "/no/such/folder",
}


def one_of_everything(processor=XEON):
    """A small machine that has a device of each kind, and an answer from each tool."""
    machine = Machine("n1")
    add_processors(machine, processor, "Synthetic server", cores=1)
    machine.put("sys/devices/system/cpu/cpu0/cpufreq", scaling_governor="performance")
    cluster = "5e1f0000-0000-4000-8000-000000000001"
    add_nvidia(machine, [Card(GB200, *machine.slot(0, 0, 0), mig=["1g.10gb"], cluster=cluster, clique=1)])
    add_ecc_error(machine)
    add_mi300x(machine, *machine.slot(0, 1, 0))
    add_rebellions(machine, "1220", "RBLN-CA22", cards=1)
    add_connectx(machine, "mlx5_0", *machine.slot(0, 2, 0))
    add_connectx(machine, "mlx5_1", "0000:0b:00.0", ethernet=True)
    for adapter in ("mlx5_0", "mlx5_1"):
        answer_mlxlink(machine, adapter)
        answer_mlxreg(machine, adapter)
    interfaces = {path.split("/net/")[1].split("/")[0] for path in machine.files if "/net/" in path}
    for interface in sorted(interfaces):
        answer_wpa_cli(machine, interface)
    answer_ip(machine, dict.fromkeys(sorted(interfaces), "192.0.2.1"))
    answer_snap(machine, "1.48.0-17")
    add_running_kernel(machine)
    return machine
