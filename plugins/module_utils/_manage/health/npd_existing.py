"""Adds our monitors to the command of someone else's Node Problem Detector."""

from __future__ import annotations

import os
import re
from typing import Iterable, Iterator, Sequence

from ..._node.base.atomic import read_text
from ..._node.base.errors import RackwiseError
from ..._node.features.files import HEADER
from ..install import systemd

MONITOR_FLAG = "--config.custom-plugin-monitor"
_OLD_MONITOR_FLAG = "--custom-plugin-monitors"  # NPD panics if it is given both
_DROP_IN = "zz-rackwise.conf"
_ADVICE = "set rackwise_health_npd_mode to files, and add the monitor files to its command"


def drop_in_path(unit: str) -> str:
    return f"{systemd.UNIT_FOLDER}/{unit}.d/{_DROP_IN}"


def unit_files(unit: str) -> list[str]:
    """The texts that systemd reads before our drop-in, in its order."""
    if systemd.unit_property(unit, "LoadState") != "loaded":
        raise RackwiseError(f"rackwise_health_npd_unit: this host has no usable unit {unit}")
    texts = [read_text(systemd.unit_property(unit, "FragmentPath")) or ""]
    for path in systemd.unit_property(unit, "DropInPaths").split():
        text, name = read_text(path) or "", os.path.basename(path)
        if name < _DROP_IN:
            texts.append(text)
        elif name > _DROP_IN and _values([text], "ExecStart"):
            raise RackwiseError(f"{path} would override our {_DROP_IN}; {_ADVICE}")
    return texts


def drop_in_text(unit: str, texts: Sequence[str], monitors: Iterable[str]) -> str:
    """The command stays as it was written, variables and all. NPD adds up the lists of a flag that is repeated."""
    command = (_values(texts, "ExecStart") or [""])[-1]
    program = command.lstrip("\"'@-:+!").split(maxsplit=1)[0].rstrip("\"'") if command.strip("\"'@-:+! ") else ""
    script = _script(program)
    if not re.search("node.problem.detector|npd", os.path.basename(program)) or (script and not _passes_on(script)):
        raise RackwiseError(f"{unit} starts {program or 'nothing'}, which may not hand a flag to NPD; {_ADVICE}")
    files = (read_text(path.lstrip("-")) or "" for path in _values(texts, "EnvironmentFile"))
    sources = "\n".join([command, script, *_values(texts, "Environment"), *files])
    is_old = any(_OLD_MONITOR_FLAG in line for line in _lines(sources))
    flag = f"{_OLD_MONITOR_FLAG if is_old else MONITOR_FLAG}={','.join(monitors)}"
    return f"{HEADER}[Service]\nExecStart=\nExecStart={command} {flag}\n"


def _values(texts: Iterable[str], key: str) -> list[str]:
    """A list setting's values. An empty one resets the list."""
    values: list[str] = []
    for text in texts:
        for line in "\n".join([*_lines(text), ""]).replace("\\\n", " ").split("\n"):
            name, __, value = map(str.strip, line.partition("="))
            if name == key:
                values = [*values, value] if value else []
    return values


def _lines(text: str) -> Iterator[str]:
    return (line for line in map(str.strip, text.splitlines()) if not line.startswith(("#", ";")))


def _script(program: str) -> str:
    """The text of a shell script, and nothing for any other program."""
    try:
        with open(program, encoding="utf-8", errors="replace") as file:
            return file.read() if re.match(r"#!.*sh\b", file.readline(200)) else ""
    except OSError:
        return ""


def _passes_on(script: str) -> bool:
    return bool(re.search(r"\$\{?[@*]", script))
