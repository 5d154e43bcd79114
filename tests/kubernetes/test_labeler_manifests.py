"""The labeler's manifests under real kubectl, and their command on what a kubelet would mount."""

import base64
import os
import subprocess
import sys

import pytest
from support import release
from support.cluster_runs import Site, racks
from support.node import model
from support.playbooks import Fleet
from support.versions_lab import programs_of

OURS = "app.kubernetes.io/name=rackwise-labeler"


@pytest.fixture
def site(cluster, tmp_path):
    yield Site(
        cluster, tmp_path, racks("c", size=1), kubernetes_labeler="daemonset", kubernetes_labeler_namespace="default"
    )
    cluster.kubectl("delete", "configmaps,daemonsets,jobs", "-l", OURS)


def kubectl(site, verb):
    site.cluster.kubectl(verb, "--validate=strict", "-f", site.folder / "state/kubernetes/labeler.yaml")


def run_pod(site, kind="daemonsets", python=sys.executable):
    """Gives the process, and the labels that it wrote."""
    (owner,) = site.cluster.get(kind).values()
    pod, top = owner["spec"]["template"]["spec"], site.folder / "pod"
    (container,) = pod["containers"]
    volumes, maps = {each["name"]: each for each in pod["volumes"]}, site.cluster.get("configmaps")
    model("h100").write(top / "host")
    for mount in container["volumeMounts"]:
        folder, volume = top / mount["mountPath"].lstrip("/"), volumes[mount["name"]]
        folder.mkdir(parents=True, exist_ok=True)
        if "configMap" in volume:
            for key, content in maps[volume["configMap"]["name"]]["binaryData"].items():
                (folder / key).write_bytes(base64.b64decode(content))
    __, *words = (f"{top}{word}" if word.startswith("/") else word for word in container["command"])
    environment = {"PATH": os.defpath, "TMPDIR": str(top / "tmp")}
    done = subprocess.run(
        [python, "-S", *words, "--oneshot"], env=environment, capture_output=True, text=True, check=False
    )
    assert not list((top / "tmp").iterdir())
    return done, "".join(file.read_text() for file in (top / "features.d").glob("00-*"))


@pytest.mark.parametrize("kind", ["daemonset", "job"])
def test_kubectl_applies_the_manifests_and_their_command_runs(site, kind):
    site.publish(kubernetes_labeler=kind, kubernetes_labeler_node="c1")
    kubectl(site, "apply")
    done, labels = run_pod(site, f"{kind}s")
    assert "nvidia.com/gpu.count=8\n" in labels, done.stderr


def test_the_command_runs_on_the_oldest_python(site):
    site.publish(kubernetes_labeler_apply=True)
    done, labels = run_pod(site, python=programs_of("python3.8") / "python")
    assert "nvidia.com/gpu.count=8\n" in labels, done.stderr


def test_the_releases_objects_are_upgraded(site, tmp_path):
    if not release.has_history():
        pytest.skip(release.NO_HISTORY)
    old = Fleet(tmp_path)
    old.environment = release.unpack(tmp_path / "collections").environment
    old.hosts = {host: {f"rackwise_{k}": v for k, v in each.items()} for host, each in site.hosts.items()}
    site.variables |= {"kubernetes_labeler_apply": True, "kubernetes_labels": "none"}
    site.variables |= {"kubernetes_slinky_configmap": "old", "kubernetes_slinky_namespace": "default"}
    old.variables |= {f"rackwise_{name}": value for name, value in site.variables.items()}
    old.run([{"hosts": "all", "gather_facts": False, "roles": ["rackwise.fleet.kubernetes"]}])
    slinky = site.cluster.get("configmaps")["old"]["data"]
    site.publish()
    done, labels = run_pod(site)
    assert "nvidia.com/gpu.count=8\n" in labels, done.stderr
    assert (list(slinky), site.cluster.get("configmaps")["old"]["data"]) == (["topology.conf"], slinky)
