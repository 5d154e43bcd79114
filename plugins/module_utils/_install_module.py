"""What the modules that install the program share. Private to this collection."""

from __future__ import annotations

import base64
from typing import Any, Callable, Mapping

from ansible.module_utils.basic import AnsibleModule

from ._manage.install.installer import FileNeededError, Installer, Program, install_lock
from ._node.base.errors import RackwiseError

_ARGUMENT_SPEC = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "program_sha256": {"type": "str"},
    "program": {"type": "str", "no_log": True},  # no secret, but far too long for a log
}


def run_install_module(
    role: str,
    argument_spec: Mapping[str, object],
    install: Callable[[Installer, Mapping[str, Any], Program], None],
    remove: Callable[[Installer, Mapping[str, Any]], None],
) -> None:
    module = AnsibleModule(
        {**_ARGUMENT_SPEC, **argument_spec},
        required_if=[("state", "present", ["program_sha256"])],
        supports_check_mode=True,
    )
    content = module.params["program"]
    program = Program(module.params["program_sha256"], base64.b64decode(content) if content else None)
    try:
        with install_lock(module.check_mode):
            installer = Installer(role, module.check_mode)
            if module.params["state"] == "present":
                install(installer, module.params, program)
            else:
                remove(installer, module.params)
    except FileNeededError as needed:
        module.exit_json(changed=False, **{f"needs_{needed}": True})
    except RackwiseError as error:
        module.fail_json(msg=str(error))
    for warning in installer.warnings:
        module.warn(warning)
    diff = [change.as_diff() for change in installer.changes] if module._diff else []
    module.exit_json(changed=installer.changed, diff=diff)
