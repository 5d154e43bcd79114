"""Runs the ``kubernetes`` role's step without Ansible, on hosts whose places the inventory declares."""

import shutil

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import record_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.kubernetes import publish_kubernetes

from .engine import PretendRun, machine
from .kubernetes_lab import node


def racks(*names, size=2):
    """Each rack is a domain, and has a leaf switch."""
    return {
        f"{rack}{number}": {"domain": f"nvl-{rack}", "fabric": [f"leaf-{rack}", "spine"]}
        for rack in names
        for number in range(1, size + 1)
    }


class Site:
    """``hosts`` and ``variables`` may be edited between runs. Each host has a record and a Node."""

    def __init__(self, cluster, folder, hosts, **variables):
        self.cluster, self.folder, self.hosts = cluster, folder, hosts
        self.variables = {"kubernetes_kubeconfig": str(cluster.kubeconfig), **variables}
        hardware = machine(folder, "any", "cpu")
        PretendRun(folder, dict.fromkeys(hosts, hardware)).on_each(record_facts)
        cluster.create(*map(node, hosts))

    def run(self, hosts=None, *, limit=None, check_mode=False, **variables):
        given = self.variables | variables
        run = PretendRun(self.folder, hosts or self.hosts, given=given, limit=limit, check_mode=check_mode)
        result = run.once(publish_kubernetes)
        self.warnings = "\n".join(run.warnings)
        return result

    def publish(self, *hosts, **options):
        """Says whether anything changed."""
        result = self.run(*hosts, **options)
        assert not result.get("failed"), result["msg"]
        return result["changed"]

    def forget(self):
        shutil.rmtree(self.folder / "state/layouts")
