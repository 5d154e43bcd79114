"""What the module ``node_visit`` does."""

from __future__ import annotations

import json

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator

from .._node.model.facts.node import SUBJECTS
from .machine import FACT_OPTIONS, gather_facts
from .work import Given, Outcome, Work

_ROLES_MODULES = ("labeler_service", "feature_files", "health_service")
_HEALTH = "health_info"


def _visit(given: Given, check_mode: bool) -> Outcome:
    outcome, ahead = gather_facts(SUBJECTS, given, check_mode), given["ahead"]
    answers = {name: _answer(name, ahead[name], check_mode=True) for name in _ROLES_MODULES if name in ahead}
    if _HEALTH in ahead and all(answers.values()):
        answers[_HEALTH] = _answer(_HEALTH, ahead[_HEALTH], check_mode)
    settled = {name: answer for name, answer in answers.items() if answer}
    for answer in settled.values():
        outcome["warnings"] += answer.pop("warnings", ())
    # Ansible tags and copies every value of a result, which for the facts costs the control node more than our work.
    return {
        "changed": False,
        "warnings": outcome["warnings"],
        "facts": json.dumps(outcome["ansible_facts"]),
        "answers": settled,
    }


def _answer(module: str, arguments: Given, check_mode: bool) -> Outcome | None:
    """None unless the module has nothing to do. It then runs in its own task, where a failure belongs."""
    try:
        work = _work_of(module)
        checked = ArgumentSpecValidator(work.options, required_if=work.required_if).validate(arguments)
        answer = None if checked.error_messages else work.run(checked.validated_parameters, check_mode)
    except Exception:  # whatever it is, it must not cost the facts
        return None
    return None if answer is None or answer["changed"] else answer


def _work_of(module: str) -> Work:
    """A node compiles whatever is imported, which takes longer than the work."""
    if module == "labeler_service":
        from .labeler_service import WORK
    elif module == "feature_files":
        from .feature_files import WORK
    elif module == "health_service":
        from .health_service import WORK
    else:
        from .health_info import WORK
    return WORK


VISIT = Work({**FACT_OPTIONS, "ahead": {"type": "dict", "default": {}}}, _visit)
