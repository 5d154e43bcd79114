"""Whether each Node takes pods, and which it has."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime

from ....module_utils._node.base.errors import RackwiseError, errors_at
from ....module_utils._node.base.values import as_text
from ..inputs.times import as_time
from ..model.scheduling import NodeStanding, SchedulerAnswer, Workload
from .api import Api, Document
from .nodes import NODES

_PODS = "/api/v1/pods"
_FINISHED = ("Succeeded", "Failed")
_PLACED = ",".join(["spec.nodeName!=", *(f"status.phase!={phase}" for phase in _FINISHED)])
_MIRROR = "kubernetes.io/config.mirror"
# Other taints keep a pool for the pods that tolerate them.
_OUT_OF_SERVICE = ("node.kubernetes.io/", "node.cloudprovider.kubernetes.io/")
_CORDON = "node.kubernetes.io/unschedulable"


def ask_cluster(api: Api) -> SchedulerAnswer:
    with _listing("Nodes"):
        nodes = {node.name: node for node in map(node_standing, api.items(NODES))}
    try:
        with _listing("pods"):
            work = work_by_node(api.items(_PODS, fields=_PLACED))
    except RackwiseError as error:
        return SchedulerAnswer(nodes, str(error))
    return SchedulerAnswer(
        {name: node._replace(work=tuple(sorted(work.get(name, ())))) for name, node in nodes.items()}
    )


def node_standing(document: Document) -> NodeStanding:
    """The state is in kubectl's words."""
    spec, conditions = document.get("spec") or {}, (document.get("status") or {}).get("conditions") or ()
    ready: Document = next((each for each in conditions if each.get("type") == "Ready"), {})
    is_ready, is_cordoned = ready.get("status") == "True", bool(spec.get("unschedulable"))
    taints = [
        taint
        for taint in spec.get("taints") or ()
        if taint["key"].startswith(_OUT_OF_SERVICE) and taint.get("effect") != "PreferNoSchedule"
    ]
    reasons = ["cordoned"] if is_cordoned else []
    if not is_ready:
        reasons.append(ready.get("message") or ready.get("reason") or "its kubelet has not said that it is ready")
    if keys := sorted({taint["key"] for taint in taints} - ({_CORDON} if is_cordoned else set())):
        reasons.append(f"tainted {', '.join(keys)}")
    times = [*(taint.get("timeAdded") for taint in taints), None if is_ready else ready.get("lastTransitionTime")]
    return NodeStanding(
        name=as_text(document["metadata"]["name"], "a Node's name"),
        state=("Ready" if is_ready else "NotReady" if ready else "Unknown") + ",SchedulingDisabled" * is_cordoned,
        takes_work=not reasons,
        reason="; ".join(reasons) or None,
        since=min(filter(None, map(_time, times)), default=None),
        is_automatic=bool(reasons) and not is_cordoned,
    )


def work_by_node(pods: Iterable[Document]) -> dict[str, list[Workload]]:
    """A DaemonSet's pods and a kubelet's own belong to the node, and would not run anywhere else."""
    work = defaultdict(list)
    for pod in pods:
        metadata, status, node = pod["metadata"], pod.get("status") or {}, (pod.get("spec") or {}).get("nodeName")
        is_daemon = any(owner.get("kind") == "DaemonSet" for owner in metadata.get("ownerReferences") or ())
        is_mirror, phase = _MIRROR in (metadata.get("annotations") or {}), as_text(status.get("phase", ""), "phase")
        if node and not (is_daemon or is_mirror or phase in _FINISHED):
            name, namespace = (as_text(metadata[key], f"a pod's {key}") for key in ("name", "namespace"))
            work[node].append(Workload(f"{namespace}/{name}", name, namespace, phase, _time(status.get("startTime"))))
    return work


def _time(text: object) -> datetime | None:
    return as_time(as_text(text, "a time").replace("Z", "+00:00"), "a time") if text else None


@contextmanager
def _listing(what: str) -> Iterator[None]:
    with errors_at(f"cannot list the {what}"):
        try:
            yield
        except (AttributeError, KeyError, TypeError):
            raise RackwiseError("the answer is not that of a Kubernetes API server") from None
