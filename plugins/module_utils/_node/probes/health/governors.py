"""Each online CPU's frequency governor."""

from __future__ import annotations

from ...base.parsing import cpu_list, matching, numbered
from ...machine.host import Host
from ..cpu.layout import CPUS, without_offline

_governor = matching(r"([a-z][a-z0-9_]*)\Z")


def probe_governors(host: Host) -> dict[str | None, list[int]]:
    """The CPUs that have a governor, by its name. Under None are those whose governor can't be read."""
    cpus: dict[str | None, list[int]] = {}
    online = host.value(f"{CPUS}/online", cpu_list, quiet=True)
    for cpu in online or without_offline(host, numbered(host.entries(CPUS), "cpu")):
        path = f"{CPUS}/cpu{cpu}/cpufreq/scaling_governor"
        if host.exists(path):
            cpus.setdefault(host.value(path, _governor), []).append(cpu)
    return cpus
