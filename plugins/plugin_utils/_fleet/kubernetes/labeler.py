"""Manifests that run the labeler in a stock Python image, for sites that install nothing on hosts."""

from __future__ import annotations

import base64
import posixpath

import yaml

from ....module_utils._node.features.files import NODE_FILE
from ....module_utils._node.model.site_accelerators import accelerator_flags
from ..inputs.variables import Variables
from ..labels.node_labels import label_options
from .api import Api, Document
from .objects import CHECKSUM, CONFIG_MAP, Resource, checksum, list_ours, synchronise
from .outcome import Outcome
from .packing import packed_program

NAME = "rackwise-labeler"
MANIFEST_FILE = "kubernetes/labeler.yaml"
DAEMON_SET = Resource("apps/v1", "DaemonSet", "daemonsets")
JOB = Resource("batch/v1", "Job", "jobs")

_APP_KEY = "app.kubernetes.io/name"
_PROGRAM = "/opt/rackwise/rackwise"
_OUTPUT = "/features.d"
_HOST_FOLDERS = ("proc", "sys")


def labeler_manifests(variables: Variables) -> list[Document]:
    program, app = base64.b64encode(packed_program()).decode(), {_APP_KEY: NAME}
    files = {"binaryData": {posixpath.basename(_PROGRAM): program}}
    namespace = variables.kubernetes_labeler_namespace
    config_map = CONFIG_MAP.within(namespace).document(NAME, files, app)
    # The checksum restarts the pods when the program changes.
    pod = {"metadata": {"labels": app, "annotations": {CHECKSUM: checksum(program)}}, "spec": _pod(variables)}
    if variables.kubernetes_labeler == "job":
        # A Job's template is immutable, so another template is another Job.
        job = {"spec": {"backoffLimit": 2, "template": pod}}
        return [config_map, JOB.within(namespace).document(f"{NAME}-{checksum(pod)[:8]}", job, app)]
    rolling = {"type": "RollingUpdate", "rollingUpdate": {"maxUnavailable": "10%"}}
    daemons = {"spec": {"selector": {"matchLabels": app}, "updateStrategy": rolling, "template": pod}}
    return [config_map, DAEMON_SET.within(namespace).document(NAME, daemons, app)]


def manifest_text(manifests: list[Document]) -> str:
    return yaml.dump_all(manifests, Dumper=_WithoutAliases, sort_keys=False)


def publish_labeler(api: Api, namespace: str, manifests: list[Document], outcome: Outcome) -> None:
    """Whatever else there is of our labeler goes."""
    for kind in (each.within(namespace) for each in (CONFIG_MAP, DAEMON_SET, JOB)):
        wanted = [manifest for manifest in manifests if manifest["kind"] == kind.name]
        live = list_ours(api, kind, required=bool(wanted), selector=f"{_APP_KEY}={NAME}")
        synchronise(api, kind, live, wanted, live, outcome)


class _WithoutAliases(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _command(variables: Variables) -> list[str]:
    options = label_options(variables)
    return [
        *("python3", _PROGRAM, "label", "--root", "/host", "-o", f"{_OUTPUT}/{NODE_FILE}"),
        # Nothing renews a job's labels, so they must not expire.
        *(("--oneshot", "--no-timestamp") if variables.kubernetes_labeler == "job" else ()),
        *("--sets", ",".join(options.sets), "--mig-strategy", options.mig_strategy),
        *("--timeout", str(variables.tool_timeout)),
        *(() if options.rbln_family else ("--no-rbln-family",)),
        *(("--gpu-selectors",) if options.gpu_selectors else ()),
        *accelerator_flags(variables.site_accelerators),
    ]


def _pod(variables: Variables) -> Document:
    container = {
        "name": "labeler",
        "image": variables.kubernetes_labeler_image,
        "command": _command(variables),
        "resources": {"requests": {"cpu": "10m", "memory": "48Mi"}, "limits": {"memory": "256Mi"}},
        "securityContext": {
            "runAsUser": 0,  # who owns features.d
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "volumeMounts": [
            {"name": "program", "mountPath": posixpath.dirname(_PROGRAM), "readOnly": True},
            {"name": "features", "mountPath": _OUTPUT},
            {"name": "tmp", "mountPath": "/tmp"},
            *({"name": folder, "mountPath": f"/host/{folder}", "readOnly": True} for folder in _HOST_FOLDERS),
        ],
    }
    where: Document = (
        {"nodeName": variables.kubernetes_labeler_node, "restartPolicy": "Never"}
        if variables.kubernetes_labeler == "job"
        else {"nodeSelector": {"kubernetes.io/os": "linux", **variables.kubernetes_labeler_node_selector}}
    )
    return where | {
        "automountServiceAccountToken": False,
        "tolerations": [{"operator": "Exists"}],
        "containers": [container],
        "volumes": [
            {"name": "program", "configMap": {"name": NAME}},
            {"name": "features", "hostPath": {"path": variables.features_dir, "type": "DirectoryOrCreate"}},
            {"name": "tmp", "emptyDir": {}},
            *({"name": folder, "hostPath": {"path": f"/{folder}", "type": "Directory"}} for folder in _HOST_FOLDERS),
        ],
    }
