"""Builds the ``rackwise`` program: the node package, zipped into one executable file."""

from __future__ import annotations

import functools
import hashlib
import io
import zipfile
from pathlib import Path

from ..inputs.libraries import target_table

NODE_PACKAGE = Path(__file__).parents[3] / "module_utils" / "_node"

_ENTRY = """\
import sys

if sys.version_info < (3, 8):
    sys.exit("rackwise needs Python 3.8 or later")

from rackwise.base.zipped import compile_once

compile_once()

from rackwise.cli.main import main


def load_targets():
    from targets import TABLE

    return TABLE


sys.exit(main(sys.argv, load_targets))
"""
# The table is large, and a module of its own spares the commands that don't need it.
_TARGETS = """\
from rackwise.labels.targets import Target, TargetTable

TABLE = {targets!r}
"""


def build_program(interpreter: str = "/usr/bin/env python3") -> bytes:
    return zip_program(f"#!{interpreter}\n")


@functools.cache
def program_sha256() -> str:
    return hashlib.sha256(build_program()).hexdigest()


def zip_program(shebang: str = "", without: tuple[str, ...] = ()) -> bytes:
    """The same sources give the same bytes, so installing the program is idempotent. ``without`` names folders."""
    paths = {str(path.relative_to(NODE_PACKAGE)): path for path in NODE_PACKAGE.rglob("*.py")}
    sources = {f"rackwise/{name}": path.read_bytes() for name, path in paths.items() if not name.startswith(without)}
    sources["__main__.py"] = _ENTRY.encode()
    sources["targets.py"] = _TARGETS.format(targets=target_table("building the rackwise program")).encode()
    program = io.BytesIO()
    program.write(shebang.encode())
    with zipfile.ZipFile(program, "w") as archive:
        for name, source in sorted(sources.items()):
            archive.writestr(zipfile.ZipInfo(name), source)
    return program.getvalue()
