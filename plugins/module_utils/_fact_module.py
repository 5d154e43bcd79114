"""What the modules that read a machine share. Private to this collection."""

from __future__ import annotations

import os
from typing import Iterable

from ansible.module_utils.basic import AnsibleModule

from ._node.base.errors import RackwiseError
from ._node.machine.host import DEFAULT_TIMEOUT, Host
from ._node.machine.processes import end_tools_on_signals
from ._node.model.facts.node import plain_facts
from ._node.probes.gather import gather

MACHINE_OPTIONS = {
    "root": {"type": "path", "default": "/"},
    "timeout": {"type": "float", "default": DEFAULT_TIMEOUT},
}
ARGUMENT_SPEC = {**MACHINE_OPTIONS, "host_name": {"type": "str"}}


def open_host(module: AnsibleModule) -> Host:
    end_tools_on_signals()
    try:
        host = Host(module.params["root"], module.params["timeout"])
    except RackwiseError as error:
        module.fail_json(msg=str(error))
    return host


def warn_about_host(module: AnsibleModule, warnings: Iterable[str]) -> None:
    """Ansible does not say which host a warning is from."""
    for warning in warnings:
        module.warn(f"{module.params['host_name'] or os.uname().nodename}: {warning}")


def exit_with_facts(module: AnsibleModule, subjects: Iterable[str]) -> None:
    host = open_host(module)
    facts = gather(host, subjects)
    warn_about_host(module, host.warnings)
    module.exit_json(changed=False, ansible_facts=plain_facts(facts))
