"""What ``site`` asks a host along with its facts, and which roles then have anything to do there."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from ....module_utils._node.base.errors import RackwiseError
from ..labels.node_labels import label_files
from ..state.facts import load_facts, load_label_files
from .ahead import Request, answer_to
from .health import verdicts_request
from .health_role import has_work_off_the_node, health_service_request
from .node_roles import features_request, labeler_request
from .one_node import ASTRAY, DISCOVERY, UNREACHABLE
from .task import Task

_Asking = Callable[[Task], Request | None]


def requests_ahead(task: Task) -> list[Request]:
    """What the later plays will ask if the host's labels and its place are as last recorded."""
    wanted: list[tuple[str, str | None, _Asking]] = [
        ("labels", "labeler", labeler_request),
        ("labels", "features", _recorded_features),
        ("health", "health_checks", health_service_request),
        ("health", None, verdicts_request),
    ]
    requests = []
    for tag, role, asking in wanted:
        with contextlib.suppress(RackwiseError):  # a variable may be made of the facts that are yet to come
            if task.runs_tag(tag) and (role is None or _is_enabled(task, role)) and (request := asking(task)):
                requests.append(request)
    return requests


def due_roles(task: Task) -> list[str]:
    """Those that ``site`` applies here. The labeler is first, so that ``features`` finds out whose file it is."""
    if task.scopes.is_network_device(task.host):
        return []
    due = []
    if task.notes.get(DISCOVERY, task.host) not in (UNREACHABLE, ASTRAY):
        if _is_enabled(task, "labeler") and not _is_settled(task, labeler_request):
            due.append("labeler")
        if _is_enabled(task, "features") and (due or not _is_settled(task, _present_features)):
            due.append("features")
        if _is_enabled(task, "health_checks") and not _is_settled(task, _health_service_alone):
            due.append("health_checks")
    # Slurm's controller must not be passed over quietly, even if it is down.
    return [*due, "slurm"] if _is_enabled(task, "slurm") else due


def _is_enabled(task: Task, role: str) -> bool:
    return bool(getattr(task.variables, f"{role}_enabled"))


def _is_settled(task: Task, asking: _Asking) -> bool:
    with contextlib.suppress(RackwiseError):  # the role reports it
        return bool((request := asking(task)) and answer_to(task, request))
    return False


def _recorded_features(task: Task) -> Request | None:
    files = load_label_files(task.state, task.host)
    return None if files is None else features_request(task, files)


def _present_features(task: Task) -> Request | None:
    facts = load_facts(task.state, task.host)
    return None if facts is None else features_request(task, label_files(task.variables, facts))


def _health_service_alone(task: Task) -> Request | None:
    return None if has_work_off_the_node(task) else health_service_request(task)
