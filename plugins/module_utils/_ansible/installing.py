"""What the modules that install the program share."""

from __future__ import annotations

import base64
from typing import Callable, Mapping

from .._manage.install.installer import FileNeededError, Installer, Program, install_lock
from .work import Given, Outcome, Work

_OPTIONS: dict[str, dict[str, object]] = {
    "state": {"type": "str", "choices": ["present", "absent"], "default": "present"},
    "program_sha256": {"type": "str"},
    "program": {"type": "str", "no_log": True},  # no secret, but far too long for a log
}


def installing(
    role: str,
    options: Mapping[str, Mapping[str, object]],
    install: Callable[[Installer, Given, Program], None],
    remove: Callable[[Installer, Given], None],
) -> Work:
    def run(given: Given, check_mode: bool) -> Outcome:
        program = Program(given["program_sha256"], base64.b64decode(given["program"]) if given["program"] else None)
        try:
            with install_lock(check_mode):
                installer = Installer(role, check_mode)
                if given["state"] == "present":
                    install(installer, given, program)
                else:
                    remove(installer, given)
        except FileNeededError as needed:
            return {"changed": False, f"needs_{needed}": True}
        diff = [change.as_diff() for change in installer.changes]
        return {"changed": installer.changed, "diff": diff, "warnings": installer.warnings}

    return Work({**_OPTIONS, **options}, run, [("state", "present", ["program_sha256"])])
