"""Runs vendor tools under a deadline, and survives those that hang."""

from __future__ import annotations

import contextlib
import math
import os
import selectors
import shutil
import signal
import subprocess
import time
from typing import Mapping, NamedTuple, Protocol, Sequence

from ..base.parsing import pairs
from ..base.tool_status import ToolStatus

SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
MAX_OUTPUT_BYTES = 128 * 2**20
_POLL_SECONDS = 0.02
_KERNEL_NAME_LENGTH = 15


class ToolResult(NamedTuple):
    status: ToolStatus
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""

    def problem(self) -> str:
        """Why this result gave no answer, to follow the tool's name in a warning."""
        if self.status == "failed":
            said = (self.stderr.strip() or self.stdout.strip() or "no message").splitlines()[0]
            return f"failed with exit code {self.exit_code} ({said[:200]!r})"
        return {
            "absent": "is not installed",
            "unresponsive": "is unresponsive",
            "unknown": "has no recorded answer",
        }.get(self.status, "printed output that can't be read")

    def status_without_answer(self) -> ToolStatus:
        return "garbled" if self.status == "ok" else self.status


def finished(exit_code: int, stdout: str, stderr: str) -> ToolResult:
    return ToolResult("ok" if exit_code == 0 else "failed", exit_code, stdout, stderr)


class Tools(Protocol):
    def run(self, argv: Sequence[str]) -> ToolResult: ...


class LiveTools:
    def __init__(self, timeout: float, environment: Mapping[str, str] | None = None, budget: float = math.inf) -> None:
        """``timeout`` is for each run, and ``budget`` for all of them together."""
        self._timeout = timeout
        self._deadline = time.monotonic() + budget
        self._environment = {**os.environ, **(environment or {}), "LC_ALL": "C"}
        self._environment["PATH"] = _search_path(self._environment.get("PATH", ""))
        self._stuck: set[str] | None = None

    def run(self, argv: Sequence[str]) -> ToolResult:
        program = find_program(argv[0], self._environment["PATH"])
        if program is None:
            return ToolResult("absent")
        if self._stuck is None:
            self._stuck = unkillable_programs()
        name = argv[0][:_KERNEL_NAME_LENGTH]
        timeout = min(self._timeout, self._deadline - time.monotonic())
        if name in self._stuck or timeout <= 0:
            return ToolResult("unresponsive")
        result = _run([program, *argv[1:]], self._environment, timeout)
        if result.status == "unresponsive":
            self._stuck.add(name)
        return result


def find_program(name: str, path: str) -> str | None:
    return shutil.which(name, path=_search_path(path))


def _search_path(path: str) -> str:
    """Services start with a bare PATH, and a relative folder in one is not to be trusted."""
    return ":".join(dict.fromkeys([*filter(os.path.isabs, path.split(":")), *SYSTEM_FOLDERS]))


def unkillable_programs() -> set[str]:
    """Names of this user's processes that were killed and live on, as a tool does inside a hung driver.

    The kernel remembers this for us, so no state file is needed and none can go stale.
    """
    names = set()
    with contextlib.suppress(OSError):
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with contextlib.suppress(OSError, KeyError, ValueError):
                with open(f"/proc/{pid}/status", encoding="utf-8", errors="replace") as file:
                    text = file.read()
                if "ShdPnd:\t0000000000000000" in text:  # nearly every process: nothing is pending
                    continue
                status = pairs(text, ":")
                was_killed = int(status["ShdPnd"], 16) >> (signal.SIGKILL - 1) & 1
                has_ended = status["State"][0] in "ZX" and status["Threads"] == "1"
                if was_killed and not has_ended and int(status["Uid"].split()[0]) == os.getuid():
                    names.add(status["Name"])
    return names


def _run(argv: list[str], environment: dict[str, str], timeout: float) -> ToolResult:
    # The tool gets pipes of its own: one that held ours would hang whoever waits for our output.
    try:
        process = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            start_new_session=True,
        )
    except OSError as error:
        return finished(126, "", str(error))
    pipes = [pipe for pipe in (process.stdout, process.stderr) if pipe]
    try:
        return _collect(process, [pipe.fileno() for pipe in pipes], time.monotonic() + timeout)
    finally:
        for pipe in pipes:
            pipe.close()
        if process.poll() is None:
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGKILL)
                process.wait(0.1)


def _collect(process: subprocess.Popen[bytes], pipes: list[int], deadline: float) -> ToolResult:
    """Read until the tool exits. The pipes may never close, if it left a child behind."""
    output = {pipe: bytearray() for pipe in pipes}
    with selectors.DefaultSelector() as selector:
        for pipe in pipes:
            selector.register(pipe, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            exit_code = process.poll()
            pause = _POLL_SECONDS if selector.get_map() else 0.001
            ready = selector.select(pause if exit_code is None else 0)
            if exit_code is not None and not ready:
                return finished(exit_code, *(output[pipe].decode("utf-8", "replace") for pipe in pipes))
            for key, _events in ready:
                chunk = os.read(key.fd, 65536)
                output[key.fd] += chunk
                if not chunk:
                    selector.unregister(key.fd)
                if len(output[key.fd]) > MAX_OUTPUT_BYTES:
                    return ToolResult("garbled")
    return ToolResult("unresponsive")
