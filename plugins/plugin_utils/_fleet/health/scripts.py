"""The scripts of the site's checks, as the control node has them."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping

from ....module_utils._manage.health.settings import script_path
from ....module_utils._node.base.bounded import read_bytes
from ....module_utils._node.base.errors import RackwiseError, errors_at, trying_to
from ..inputs.declaring import PREFIX
from ..inputs.own_checks import DeclaredCheck

_MOST_BYTES = 2**20

FindFile = Callable[[str], str | None]


def read_scripts(checks: Mapping[str, DeclaredCheck], find_file: FindFile) -> dict[str, str]:
    """Text by file name. ``find_file`` is for one that the working folder lacks."""
    scripts = {}
    for check, declared in checks.items():
        if declared.script:
            name = os.path.basename(declared.script)
            with errors_at(f"{PREFIX}site_checks.{check}.script"):
                scripts[name] = _text(declared.script, find_file)
                if declared.on_node.command[0] == script_path(name) and not scripts[name].startswith("#!"):
                    raise RackwiseError(f"{declared.script} must start with a line such as #!/bin/sh")
    return scripts


def _text(script: str, find_file: FindFile) -> str:
    """The kernel would take a byte-order mark or a carriage return for part of the first line."""
    path = os.path.expanduser(script) if os.path.exists(os.path.expanduser(script)) else find_file(script)
    if path is None:
        raise RackwiseError(f"the control node has no file {script}")
    try:
        with trying_to(f"read {path}"):
            text = read_bytes(path, _MOST_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise RackwiseError(f"{path} is not a script in UTF-8; install other programs yourself") from None
    return text.replace("\r\n", "\n")
