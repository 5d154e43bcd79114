"""Blocks and their text, through the filters, for racks of 18 hosts in domains of 8 racks."""

from __future__ import annotations

import json
from collections.abc import Iterator

from ansible_collections.rackwise.fleet.plugins.filter.slurm import slurm_blocks, to_topology_conf

from .cpu_time import medians
from .figure import Figure

HOSTS = 10_080


def measure() -> Iterator[Figure]:
    small, large = _placements(HOSTS), _placements(10 * HOSTS)
    copy, ours, tenfold = medians(
        lambda: json.loads(json.dumps(small)),
        lambda: to_topology_conf(slurm_blocks(small)),
        lambda: to_topology_conf(slurm_blocks(large)),
        rounds=9,
    )
    yield Figure(f"{HOSTS:,} hosts", 1000 * ours, "ms", "a copy through JSON", 1000 * copy, 4)
    yield Figure(f"{10 * HOSTS:,} hosts", 1000 * tenfold, "ms", f"{HOSTS:,} hosts", 1000 * ours, 20)


def _placements(hosts: int) -> dict[str, object]:
    return {
        f"node{index:06}": {
            "domain": f"domain-{index // 144}",
            "sub_domain": f"domain-{index // 144}.rack-{index // 18 % 8 + 1}",
            "fabric": [f"leaf-{index // 36}", f"spine-{index // 576}", "core"],
        }
        for index in range(hosts)
    }
