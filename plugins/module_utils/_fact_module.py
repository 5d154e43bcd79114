"""What the fact modules share. Private to this collection."""

from __future__ import annotations

import os
from typing import Iterable

from ansible.module_utils.basic import AnsibleModule

from ._node.base.errors import RackwiseError
from ._node.machine.host import DEFAULT_TIMEOUT, Host
from ._node.model.facts.node import plain_facts
from ._node.probes.gather import gather

ARGUMENT_SPEC = {
    "root": {"type": "path", "default": "/"},
    "timeout": {"type": "float", "default": DEFAULT_TIMEOUT},
}


def exit_with_facts(module: AnsibleModule, subjects: Iterable[str]) -> None:
    try:
        host = Host(module.params["root"], module.params["timeout"])
    except RackwiseError as error:
        module.fail_json(msg=str(error))
    facts = gather(host, subjects)
    for warning in host.warnings:
        module.warn(f"{os.uname().nodename}: {warning}")  # Ansible does not say which host a warning is from
    module.exit_json(changed=False, ansible_facts=plain_facts(facts))
