"""What the fact modules share. Private to this collection."""

from __future__ import annotations

from typing import Iterable

from ansible.module_utils.basic import AnsibleModule

from ._node.base.errors import RackwiseError
from ._node.machine.host import DEFAULT_TIMEOUT, Host
from ._node.model.facts.node import plain_facts
from ._node.probes.gather import gather
from ._warnings import warn_about_host

ARGUMENT_SPEC = {
    "root": {"type": "path", "default": "/"},
    "timeout": {"type": "float", "default": DEFAULT_TIMEOUT},
    "host_name": {"type": "str"},
}


def exit_with_facts(module: AnsibleModule, subjects: Iterable[str]) -> None:
    try:
        host = Host(module.params["root"], module.params["timeout"])
    except RackwiseError as error:
        module.fail_json(msg=str(error))
    facts = gather(host, subjects)
    warn_about_host(module, host.warnings)
    module.exit_json(changed=False, ansible_facts=plain_facts(facts))
