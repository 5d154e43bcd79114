"""What a module does, apart from Ansible, so that ``node_visit`` can do the same."""

from __future__ import annotations

import os
from typing import Any, Callable, Dict, Iterable, Mapping, NamedTuple, Sequence

from ansible.module_utils.basic import AnsibleModule

from .._node.base.errors import RackwiseError

Given = Mapping[str, Any]
Outcome = Dict[str, Any]  # the module's result, with its warnings


class Work(NamedTuple):
    options: Mapping[str, Mapping[str, object]]
    run: Callable[[Given, bool], Outcome]  # takes the options' values, and whether this is check mode
    required_if: Sequence[Sequence[object]] = ()


def run_as_module(work: Work) -> None:
    module = AnsibleModule(dict(work.options), required_if=work.required_if, supports_check_mode=True)
    try:
        outcome = work.run(module.params, module.check_mode)
    except RackwiseError as error:
        module.fail_json(msg=str(error))
    for warning in outcome.pop("warnings", ()):
        module.warn(warning)
    if "diff" in outcome and not module._diff:
        outcome["diff"] = []
    module.exit_json(**outcome)


def about_host(given: Given, warnings: Iterable[str]) -> list[str]:
    """Ansible does not say which host a warning is from."""
    return [f"{given['host_name'] or os.uname().nodename}: {warning}" for warning in warnings]
