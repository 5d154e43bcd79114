"""Tool answers kept as data in a root's ``commands/`` folder. Nothing in it is ever run."""

from __future__ import annotations

import json
import os
from typing import Any, Mapping, Sequence

from ..base.bounded import read_json
from ..base.errors import RackwiseError
from .tools import ToolResult, finished

COMMANDS_FOLDER = "commands"
MANIFEST_NAME = "manifest.json"
FORMAT = 1


class RecordedTools:
    def __init__(self, folder: str) -> None:
        path = os.path.join(folder, MANIFEST_NAME)
        try:
            manifest = read_json(path) if os.path.lexists(path) else {"format": FORMAT, "calls": []}
            self._answers = _read_manifest(manifest)
            self.is_capture: bool = _field(manifest, "capture", bool, False)  # and not made by hand
        except ValueError as error:
            raise RackwiseError(f"{path}: {error}") from None

    def run(self, argv: Sequence[str]) -> ToolResult:
        return self._answers.get(tuple(argv), ToolResult("unknown"))


def manifest_text(answers: Mapping[tuple[str, ...], ToolResult]) -> str:
    calls = [
        {
            "argv": list(argv),
            "installed": result.status != "absent",
            "timed_out": result.status == "unresponsive",
            **({"survived_kill": True} if result.survived_kill else {}),
            **({} if result.timeout is None else {"timeout": result.timeout}),
            "exit_code": result.exit_code or 0,
            "stdout": result.stdout,
            "stderr": result.stderr,
        }
        for argv, result in sorted(answers.items())
        if result.status != "unknown"
    ]
    return json.dumps({"format": FORMAT, "capture": True, "calls": calls}, indent=1) + "\n"


def _read_manifest(manifest: Any) -> dict[tuple[str, ...], ToolResult]:
    if _field(manifest, "format", int) != FORMAT:
        raise ValueError(f"has format {manifest['format']}, and this release reads format {FORMAT}")
    return {tuple(map(str, _field(call, "argv", list))): _read_call(call) for call in _field(manifest, "calls", list)}


def _read_call(call: Any) -> ToolResult:
    if not _field(call, "installed", bool, True):
        return ToolResult("absent")
    if _field(call, "timed_out", bool, False):
        # A capture that does not say is no evidence of a hung driver.
        survived_kill, timeout = _field(call, "survived_kill", bool, False), call.get("timeout")
        if timeout is not None and not (type(timeout) in (int, float) and 0 <= timeout < 1e9):
            raise ValueError("'timeout' must be a number of seconds")
        return ToolResult("unresponsive", timeout=timeout, survived_kill=survived_kill)
    return finished(_field(call, "exit_code", int, 0), _field(call, "stdout", str, ""), _field(call, "stderr", str, ""))


def _field(data: Any, name: str, kind: type, default: object = None) -> Any:
    value = data.get(name, default) if isinstance(data, dict) else None
    if not isinstance(value, kind):
        raise ValueError(f"{name!r} must be of type {kind.__name__}")
    return value
