"""Synthetic kernel logs and port counters."""

from examples.simulated_fleet.adapters import add_connectx
from examples.simulated_fleet.kernel import UPTIME, add_running_kernel
from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.nvidia import H100, Card, add_nvidia


def running(has_gpu=True):
    """Two InfiniBand rails, an Ethernet front end, and a GPU."""
    machine = Machine()
    if has_gpu:
        add_nvidia(machine, [Card(H100, "0000:13:00.0")])
    add_connectx(machine, "mlx5_0", "0000:14:00.0")
    add_connectx(machine, "mlx5_1", "0000:2c:00.0")
    add_connectx(machine, "mlx5_8", "0000:0b:00.0", ethernet=True)
    add_running_kernel(machine)
    return machine


def kmsg(*messages, at=UPTIME - 100, priority=4):
    """Raw records a second apart. Their numbers follow from their times, so that logs can be joined."""
    return "".join(
        f"{priority},{second},{second * 10**6},-;{message}\n" for second, message in enumerate(messages, start=at)
    )


def logging(*messages, has_gpu=True, **record):
    machine = running(has_gpu)
    machine.files["dev/kmsg"] = kmsg(*messages, **record)
    return machine


def xid(code, text="Ch 00000008", slot="0000:13:00", job="python3"):
    return f"NVRM: Xid (PCI:{slot}): {code}, pid=4242, name={job}, {text}"


def set_counters(machine, device, **values):
    machine.put(f"{machine.links[f'sys/class/infiniband/{device}']}/ports/1/counters", **values)


def wait(machine, seconds):
    machine.put("proc", uptime=f"{float(machine.files['proc/uptime'].split()[0]) + seconds} 0")
