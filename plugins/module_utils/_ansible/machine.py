"""What the modules that read a machine share."""

from __future__ import annotations

from functools import partial
from typing import Iterable

from ansible.module_utils.basic import AnsibleModule

from .._node.base.errors import RackwiseError
from .._node.base.timeouts import DEFAULT_TIMEOUT
from .._node.machine.host import Host
from .._node.machine.processes import end_tools_on_signals
from .._node.model.facts.node import plain_facts
from .._node.model.named_hardware import SiteAccelerators
from .._node.probes.gather import gather
from .work import Given, Outcome, Work, about_host

MACHINE_OPTIONS: dict[str, dict[str, object]] = {
    "root": {"type": "path", "default": "/"},
    "timeout": {"type": "float", "default": DEFAULT_TIMEOUT},
}
FACT_OPTIONS: dict[str, dict[str, object]] = {
    **MACHINE_OPTIONS,
    "host_name": {"type": "str"},
    "site_accelerators": {"type": "list", "elements": "dict", "default": []},
}


def open_host(module: AnsibleModule) -> Host:
    end_tools_on_signals()
    try:
        host = Host(module.params["root"], module.params["timeout"])
    except RackwiseError as error:
        module.fail_json(msg=str(error))
    return host


def gathering(subjects: Iterable[str]) -> Work:
    return Work(FACT_OPTIONS, partial(gather_facts, subjects))


def gather_facts(subjects: Iterable[str], given: Given, _check_mode: bool) -> Outcome:
    end_tools_on_signals()
    host = Host(given["root"], given["timeout"])
    facts = plain_facts(gather(host, subjects, _site_accelerators(given["site_accelerators"])))
    return {"changed": False, "ansible_facts": facts, "warnings": about_host(given, host.warnings)}


def _site_accelerators(named: object) -> SiteAccelerators:
    """A node compiles what it imports at every run, and few sites name any."""
    if not named:
        return ()
    from .._node.model.site_accelerators import read_site_accelerators

    return read_site_accelerators(named, "site_accelerators")
