"""Module runs that discovery has answered in advance, so that a settled host is visited once.

An answer serves only a request with the very same arguments, in the same ``site``, and only until something changes on
the host. So a wrong guess at what will be asked costs time, and nothing else.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..inputs.times import now, stamp
from .task import Result, Task

_AHEAD = "ahead"  # the subject of the run's notes
_TIME = "time"


class ModuleCall(NamedTuple):
    module: str
    arguments: Mapping[str, object]
    basis: object = None  # what else must be as it was, for an earlier answer to hold

    @property
    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self, sort_keys=True, default=str).encode()).hexdigest()


def note_answers(task: Task, requests: Iterable[ModuleCall], answers: Mapping[str, Result]) -> None:
    notes = {each.module: [each.digest, answers[each.module]] for each in requests if each.module in answers}
    task.notes.put(_AHEAD, task.host, {**notes, _TIME: stamp(now())})


def forget_answers(task: Task) -> None:
    task.notes.put(_AHEAD, task.host, {})


def answer_to(task: Task, request: ModuleCall) -> Result | None:
    notes = (task.notes.get(_AHEAD, task.host) if task.is_in_site else None) or {}
    digest, answer = notes.get(request.module, (None, None))
    return answer if digest == request.digest else None


def time_of_answers(task: Task) -> str:
    return str(task.notes.get(_AHEAD, task.host)[_TIME])


def send(task: Task, request: ModuleCall, **unasked: object) -> Result:
    """``unasked`` are arguments that matter only if the module has something to change."""
    if answer := answer_to(task, request):
        return answer
    result: Result = {"changed": True}  # as a module may have, before it failed or the host was lost
    try:
        result = task.run_module(request.module, {**request.arguments, **unasked})
    finally:
        if task.is_in_site and result.get("changed"):
            forget_answers(task)
    return result
