"""The ``rackwise_kubernetes_*`` variables."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, field

from ....module_utils._manage.health.settings import as_kubeconfig
from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_bool, as_choice, as_int, as_items, as_labels, as_name, refuse
from ....module_utils._node.labels.syntax import DNS_NAME
from ..inputs.label_keys import as_label_key
from ..inputs.variables import PREFIX, Variables
from .access import DEFAULT_TIMEOUT

HOSTNAME = "kubernetes.io/hostname"
MAX_LEVELS = 16
MAX_NAME = 253
NFD_NAMESPACE = "node-feature-discovery"
DEFAULT_IMAGE = "python:3.13-slim"


@dataclass(frozen=True)
class LabelerSettings:
    kind: str  # daemonset, job or none
    apply: bool
    namespace: str
    image: str
    node: str | None
    node_selector: dict[str, str] = field(hash=False)


@dataclass(frozen=True)
class ClusterSettings:
    """What all the hosts of a run must agree on."""

    kubeconfig: str | None
    context: str | None
    timeout: int
    labels: str  # nodes, nfd or none
    topograph_keys: str  # keep, take_over or remove
    hold_hours: int
    nfd_namespace: str
    nfd_groups: bool
    kueue_topology: str | None
    kai_topology: str | None
    topology_levels: tuple[str, ...]
    slinky_configmap: str | None
    slinky_namespace: str
    labeler: LabelerSettings


@dataclass(frozen=True)
class KubernetesSettings:
    state: str
    cluster: ClusterSettings


def read_kubernetes_settings(variables: Variables) -> KubernetesSettings:
    cluster = ClusterSettings(
        kubeconfig=variables.get("kubernetes_kubeconfig", as_kubeconfig, None),
        context=variables.get("kubernetes_context", as_name, None),
        timeout=variables.get("kubernetes_timeout", functools.partial(as_int, least=1, most=3600), DEFAULT_TIMEOUT),
        labels=variables.get("kubernetes_labels", _one_of("nodes", "nfd", "none"), "nodes"),
        topograph_keys=variables.get("kubernetes_topograph_keys", _one_of("keep", "take_over", "remove"), "keep"),
        hold_hours=variables.get("kubernetes_hold_hours", functools.partial(as_int, most=8760), 24),
        nfd_namespace=variables.get("kubernetes_nfd_namespace", _as_namespace, NFD_NAMESPACE),
        nfd_groups=variables.get("kubernetes_nfd_groups", as_bool, False),
        kueue_topology=variables.get("kubernetes_kueue_topology", _as_object_name, None),
        kai_topology=variables.get("kubernetes_kai_topology", _as_object_name, None),
        topology_levels=variables.get("kubernetes_topology_levels", _as_levels, ()),
        slinky_configmap=variables.get("kubernetes_slinky_configmap", _as_object_name, None),
        slinky_namespace=variables.get("kubernetes_slinky_namespace", _as_namespace, "slurm"),
        labeler=_read_labeler(variables),
    )
    return KubernetesSettings(variables.get("kubernetes_state", _one_of("present", "absent"), "present"), cluster)


def is_configured(variables: Variables) -> bool:
    """Whether the user has asked for Kubernetes. A kubeconfig that merely exists is no consent."""
    is_enabled = variables.get("kubernetes_enabled", as_bool, False)
    return is_enabled or bool(variables.get("kubernetes_kubeconfig", as_kubeconfig, None))


def configured_cluster(variables: Variables) -> ClusterSettings | None:
    return read_kubernetes_settings(variables).cluster if is_configured(variables) else None


def _read_labeler(variables: Variables) -> LabelerSettings:
    labeler = LabelerSettings(
        kind=variables.get("kubernetes_labeler", _one_of("none", "daemonset", "job"), "none"),
        apply=variables.get("kubernetes_labeler_apply", as_bool, False),
        namespace=variables.get("kubernetes_labeler_namespace", _as_namespace, NFD_NAMESPACE),
        image=variables.get("kubernetes_labeler_image", as_name, DEFAULT_IMAGE),
        node=variables.get("kubernetes_labeler_node", _as_object_name, None),
        node_selector=variables.get("kubernetes_labeler_node_selector", as_labels, {}),
    )
    if labeler.kind == "job" and not labeler.node:
        raise RackwiseError(f"{PREFIX}kubernetes_labeler_node must name the Node that the job is to run on")
    return labeler


def _one_of(*choices: str) -> Callable[[object, str], str]:
    return functools.partial(as_choice, choices=choices)


def _as_object_name(value: object, where: str) -> str:
    name = as_name(value, where)
    if len(name) > MAX_NAME or not DNS_NAME.fullmatch(name):
        raise refuse(value, where, "a name of lower-case letters, digits, '-' and '.'")
    return name


def _as_namespace(value: object, where: str) -> str:
    name = as_name(value, where)
    if len(name) > 63 or "." in name or not DNS_NAME.fullmatch(name):
        raise refuse(value, where, "a namespace: at most 63 lower-case letters, digits and '-'")
    return name


def _as_levels(value: object, where: str) -> tuple[str, ...]:
    levels = tuple(as_label_key(key, where) for key in as_items(value, where))
    if len(levels) > MAX_LEVELS or len(set(levels)) < len(levels) or HOSTNAME in levels[:-1]:
        raise refuse(value, where, f"at most {MAX_LEVELS} different keys, widest first, with {HOSTNAME} only last")
    return levels
