"""Each online CPU's frequency governor."""

from __future__ import annotations

from ...base.parsing import cpu_list, matching, numbered
from ...machine.host import Host
from ...model.readings.governors import Governors

_CPUS = "sys/devices/system/cpu"

_governor = matching(r"([a-z][a-z0-9_]*)\Z")


def probe_governors(host: Host) -> Governors:
    cpus: dict[str | None, list[int]] = {}
    for cpu in host.value(f"{_CPUS}/online", cpu_list, quiet=True) or numbered(host.entries(_CPUS), "cpu"):
        path = f"{_CPUS}/cpu{cpu}/cpufreq/scaling_governor"
        if host.exists(path):
            cpus.setdefault(host.value(path, _governor), []).append(cpu)
    return Governors(cpus)
