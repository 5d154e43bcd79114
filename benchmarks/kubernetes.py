"""1,000 Nodes labelled by the real role, against one ``kubectl apply --server-side`` of the same labels."""

from __future__ import annotations

import json
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from support.kubernetes_lab import MISSING, node, programs, running_cluster
from support.playbooks import Fleet

from .figure import CannotMeasureError, Figure

NODES = 1000
PLAY = [{"hosts": "all", "gather_facts": False, "roles": [{"role": "rackwise.fleet.kubernetes", "run_once": True}]}]


def measure() -> Iterator[Figure]:
    if programs() is None:
        raise CannotMeasureError(MISSING)
    with tempfile.TemporaryDirectory() as folder, running_cluster(Path(folder)) as cluster:
        fleet = _recorded_fleet(Path(folder))
        fleet.variables["rackwise_kubernetes_kubeconfig"] = str(cluster.kubeconfig)
        cluster.create(*map(node, fleet.hosts))
        created, start = cluster.writes(), time.monotonic()
        fleet.run(PLAY)
        ours, written = time.monotonic() - start, cluster.writes()
        fleet.run(PLAY)
        rewritten = cluster.writes() - written

        labels = cluster.labels()
        twins = [node(f"twin-{name}", each) for name, each in labels.items()]
        cluster.create(*(node(f"twin-{name}") for name in labels))
        manifest = Path(folder, "twins.json")
        manifest.write_text(json.dumps({"apiVersion": "v1", "kind": "List", "items": twins}))
        start = time.monotonic()
        cluster.kubectl("apply", "--server-side", "-f", manifest)
        theirs = time.monotonic() - start
    yield Figure(f"{NODES} Nodes, {min(map(len, labels.values()))} labels each", ours, "s", "kubectl", theirs, 3)
    yield Figure("an unchanged fleet", rewritten, "writes", "the first run", written - created, 0)


def _recorded_fleet(folder: Path) -> Any:
    """One synthetic H100 server is discovered, and its record stands for every host's."""
    fleet = Fleet(folder)
    fleet.add("model", "h100")
    fleet.run("discover")
    fleet.hosts = {
        f"n{index:04}": {"rackwise_fabric": [f"leaf{index // 20}", f"spine{index // 200}"]} for index in range(NODES)
    }
    for host in fleet.hosts:
        shutil.copytree(fleet.state / "hosts/model", fleet.state / "hosts" / host)
    return fleet
