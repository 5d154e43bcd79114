"""The stored records and the fabric of a large synthetic fleet, made from one tray's."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from support.playbooks import Fleet

from examples.simulated_fleet.adapters import adapter_guid
from examples.simulated_fleet.infiniband import Network
from examples.simulated_fleet.machine import Machine

RACK, LEAF, POD = 18, 36, 576  # in hosts
RAILS = SPINES = CORES = 4
_MODEL = "model-host"
_SICK_EVERY = 100


def large_fleet(folder: Path, hosts: int) -> Any:
    """GB200 trays, a rack to an NVLink domain, on a rail-optimised fabric of three tiers. One in 100 has a fault."""
    fleet = Fleet(folder)
    fleet.add(_MODEL, "gb200")
    fleet.run("discover")
    fleet.run("health")
    model = (fleet.state / "hosts" / _MODEL).rename(folder / _MODEL)
    files = {path.name: path.read_text() for path in model.iterdir()}
    fleet.hosts, network = {}, Network()
    for index in range(hosts):
        name = f"node{index:05}"
        fleet.hosts[name] = {"rackwise_rack": f"rack-{index // RACK}"}
        (fleet.state / "hosts" / name).mkdir()
        for file, text in files.items():
            (fleet.state / "hosts" / name / file).write_text(_personalised(text, name, index))
        for rail in range(RAILS):
            network.plug(_guid(index, rail), f"{name} mlx5_{rail}", _leaf(network, index, rail))
    (folder / "ibnetdiscover.out").write_text(network.dump())
    fleet.variables["rackwise_infiniband_files"] = [str(folder / "ibnetdiscover.out")]
    return fleet


def _guid(index: int, rail: int) -> int:
    return 0x0002C903 << 32 | index * RAILS + rail


def _with_colons(guid: int) -> str:
    return ":".join(re.findall("....", f"{guid:016x}"))


def _personalised(text: str, name: str, index: int) -> str:
    text = text.replace(_MODEL, name).replace("8000-000000000001", f"8000-{index // RACK + 1:012x}")
    text = re.sub(r'("(?:serial|uuid)": "[^"]+)', rf"\1-{index}", text)
    for rail in range(RAILS):
        text = text.replace(
            _with_colons(adapter_guid(Machine(_MODEL), f"mlx5_{rail}")), _with_colons(_guid(index, rail))
        )
    return text if index % _SICK_EVERY else text.replace('"pass"', '"fault"', 1)


def _leaf(network: Network, index: int, rail: int) -> str:
    leaf = f"leaf-{index // LEAF}-r{rail}"
    for spine in () if network.switch(leaf).cables else (f"spine-{index // POD}-{n}" for n in range(SPINES)):
        for core in range(0 if network.switch(spine).cables else CORES):
            network.link(spine, f"core-{core}")
        network.link(leaf, spine)
    return leaf
