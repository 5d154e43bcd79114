"""What ``site`` asks a host along with its facts, and which roles then have anything to do there."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.labels.syntax import Labels
from ..labels.node_labels import label_files, label_options
from ..state.facts import load_facts, load_label_files
from .ahead import ModuleCall, answer_to
from .health import verdicts_request
from .health_role import has_work_off_the_node, health_service_request
from .node_roles import features_request, labeler_request
from .one_node import ASTRAY, DISCOVERY, UNREACHABLE
from .task import Task

_LabelFiles = Mapping[str, Labels]
_LABEL_SETTINGS = "label-settings"  # the subject of the run's notes


def requests_ahead(task: Task) -> list[ModuleCall]:
    """What the later plays will ask if the host's labels and its place are as last recorded."""
    wanted: list[tuple[str, str | None, Callable[[], ModuleCall]]] = [
        ("labels", "labeler", lambda: labeler_request(task, _recorded_labels(task))),
        ("labels", "features", lambda: features_request(task, _recorded_labels(task))),
        ("health", "health_checks", lambda: health_service_request(task)),
        ("health", None, lambda: verdicts_request(task)),
    ]
    requests = []
    for tag, role, asking in wanted:
        with contextlib.suppress(RackwiseError):  # a variable may be made of the facts that are yet to come
            if task.runs_tag(tag) and (role is None or _is_enabled(task, role)):
                requests.append(asking())
    return requests


def due_roles(task: Task) -> list[str]:
    """Those that ``site`` applies here. The labeler is first, so that ``features`` finds out whose file it is."""
    if task.scopes.is_network_device(task.host):
        return []
    due = []
    if task.notes.get(DISCOVERY, task.host) not in (UNREACHABLE, ASTRAY):
        due = _due_for_labels(task)
        if _is_enabled(task, "health_checks") and not _has_settled_checks(task, follows_a_role=bool(due)):
            due.append("health_checks")
    # Slurm's controller must not be passed over quietly, even if it is down.
    return [*due, "slurm"] if _is_enabled(task, "slurm") else due


def _is_enabled(task: Task, role: str) -> bool:
    return bool(getattr(task.variables, f"{role}_enabled"))


def _recorded_labels(task: Task) -> _LabelFiles:
    return load_label_files(task.state, task.host) or {}


def note_label_settings(task: Task) -> None:
    """Those with which discovery makes the recorded labels. They may be templates of the facts that it brings."""
    if task.is_in_site:
        task.notes.put(_LABEL_SETTINGS, task.host, _label_settings(task))


def _label_settings(task: Task) -> str:
    return repr((label_options(task.variables), task.variables.site_labels))


def _present_labels(task: Task) -> _LabelFiles:
    if task.notes.get(_LABEL_SETTINGS, task.host) == _label_settings(task):
        return _recorded_labels(task)
    facts = load_facts(task.state, task.host)
    return label_files(task.variables, facts) if facts else {}


def _due_for_labels(task: Task) -> list[str]:
    asking = {"labeler": labeler_request, "features": features_request}
    due = [role for role in asking if _is_enabled(task, role)]
    with contextlib.suppress(RackwiseError):  # the role reports it
        if due and (files := _present_labels(task)):
            while due and answer_to(task, asking[due[0]](task, files)):
                del due[0]
    return due


def _has_settled_checks(task: Task, follows_a_role: bool) -> bool:
    with contextlib.suppress(RackwiseError):  # the role reports it
        if has_work_off_the_node(task) or not answer_to(task, health_service_request(task)):
            return False
        # Some host must renew the Helm values. One that gets another role first may fail there.
        return follows_a_role or not task.notes.is_first("helm-values", task.state.folder)
    return False
