"""What a real Node Problem Detector makes of our monitors, in its metrics and on a real API server's Nodes."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_monitors import check_arguments
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.atomic import replace_file
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.registry import CHECKS
from support.kubernetes_lab import node, programs
from support.node import model

MANUAL = Path(__file__).parents[2] / "docs/health-role.md"
A_NINTH_GPU = {"GpuCountHasIssues", "GpuBusHasIssues"}  # it is missing from the bus too


def await_problems(detector, problems):
    detector.wait_for(detector.problems, lambda found: found == problems)


def await_conditions(detector, cluster, is_right):
    """Each monitor has published one."""
    return detector.wait_for(
        lambda: detector.conditions(cluster), lambda found: len(found) == len(detector.monitors) and is_right(found)
    )


def manuals_query(cluster):
    query = re.search(r"```sh\n(kubectl get nodes.*?)```", MANUAL.read_text(), re.DOTALL)[1]
    environment = {"PATH": f"{programs()}:/usr/bin:/bin", "KUBECONFIG": cluster.kubeconfig, "HOME": cluster.folder}
    output = subprocess.check_output(["sh", "-c", query], env=environment, text=True)
    return sorted(tuple(line.split()[:3]) for line in output.splitlines())


def test_a_fault_sets_the_gauge_and_a_good_reading_clears_it(detector):
    detector.start()
    await_problems(detector, A_NINTH_GPU)
    detector.expect_gpus(8)
    await_problems(detector, set())


def test_a_broken_program_is_no_fault(detector):
    detector.start()
    await_problems(detector, A_NINTH_GPU)
    replace_file(str(detector.folder / "rackwise"), b"broken")
    await_problems(detector, set())


def test_the_manuals_query_lists_faulty_and_unknown_nodes(detector, cluster):
    theirs = [{"type": "Ready", "status": "True", "reason": "KubeletReady"}, {"type": "Bare", "status": "Unknown"}]
    cluster.create(node("new"), node("other") | {"status": {"conditions": theirs}})
    detector.start(cluster.server, cluster.tokens["admin"])
    await_conditions(detector, cluster, bool)
    assert manuals_query(cluster) == [(detector.name, "GpuBus", "True"), (detector.name, "GpuCount", "True")]

    replace_file(str(detector.folder / "rackwise"), b"broken")
    found = await_conditions(
        detector, cluster, lambda found: {each["status"] for each in found.values()} == {"Unknown"}
    )
    assert all(each["reason"] == f"{check}HasNoIssues" for check, each in found.items())
    assert manuals_query(cluster) == [(detector.name, check, "Unknown") for check in sorted(found)]


def test_a_new_message_or_a_restart_resets_the_time_of_a_fault(detector, cluster):
    def fault_after(earlier):
        return await_conditions(detector, cluster, lambda found: key(found["GpuCount"]) > earlier)["GpuCount"]

    def key(condition):
        return condition["lastTransitionTime"]

    detector.start(cluster.server, cluster.tokens["admin"])
    first = fault_after("")
    detector.expect_gpus(10)
    reworded = fault_after(key(first))
    assert reworded["message"] != first["message"]
    detector.start(cluster.server, cluster.tokens["admin"])
    restarted = fault_after(key(reworded))
    assert restarted["message"] == reworded["message"]
    assert {each["status"] for each in (first, reworded, restarted)} == {"True"}


def test_a_skipped_check_shows_its_passing_message(detector, cluster):
    shutil.rmtree(detector.folder / "root")
    model("cpu").write(detector.folder / "root")
    detector.expect_gpus(0)
    detector.start(cluster.server, cluster.tokens["admin"])
    found = await_conditions(detector, cluster, bool)["GpuEcc"]
    command = [sys.executable, "rackwise", *check_arguments("root", "config", "state"), "--json"]
    verdict = json.loads(subprocess.check_output(command, cwd=detector.folder))["checks"]["GpuEcc"]
    assert verdict["status"] == "skipped"
    assert (found["status"], found["message"]) == ("False", CHECKS["GpuEcc"].healthy)
