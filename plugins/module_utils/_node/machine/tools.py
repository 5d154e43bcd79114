"""Runs vendor tools under a deadline, and survives those that hang."""

from __future__ import annotations

import contextlib
import math
import os
import shutil
import time
from typing import Callable, Mapping, NamedTuple, Protocol, Sequence

from ..base.parsing import without_colour
from ..base.table import cell
from ..base.tool_status import ToolStatus
from .driver_root import Launch, find_in_driver_root
from .processes import collect, started, unkillable_programs

SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin")
# A healthy driver holds a killed tool too, while it finishes starting one GPU and stops the others.
_SECONDS_TO_DIE = 10
KERNEL_NAME_LENGTH = 15


class ToolResult(NamedTuple):
    status: ToolStatus
    exit_code: int | None = None
    stdout: str = ""
    stderr: str = ""
    timeout: float | None = None  # the seconds that an unresponsive tool was given, if they are known
    survived_kill: bool = False  # so it is stuck in the kernel, and was not merely slow

    def problem(self, if_slow: str = "") -> str:
        """Why this result gave no answer, to follow the tool's name. ``if_slow`` says what can make the tool slow."""
        if self.status == "unresponsive" and not self.survived_kill and (self.timeout is not None or if_slow):
            if self.timeout == 0:
                return "was not run (other tools used up the round's timeout)"
            seconds = f" of {round(self.timeout, 1):g} s" if self.timeout else ""
            return f"is unresponsive (no answer within the timeout{seconds}{if_slow and '; '}{if_slow})"
        if self.status == "failed":
            said = (self.stderr.strip() or self.stdout.strip() or "no message").splitlines()[0]
            return f"failed with exit code {self.exit_code} ({said[:200]!r})"
        return {
            "absent": "is not installed",
            "unresponsive": "is unresponsive",
            "unknown": "has no recorded answer",
        }.get(self.status, "printed output that can't be read")

    def first_line(self) -> str:
        """The first that is not blank, of the standard output or else of the errors."""
        lines = without_colour(f"{self.stdout}\n{self.stderr}").split("\n")
        return next(filter(None, (cell(line).strip() for line in lines)), "")

    def status_without_answer(self) -> ToolStatus:
        return "garbled" if self.status == "ok" else self.status


def finished(exit_code: int, stdout: str, stderr: str) -> ToolResult:
    return ToolResult("ok" if exit_code == 0 else "failed", exit_code, stdout, stderr)


class Tools(Protocol):
    def run(self, argv: Sequence[str]) -> ToolResult: ...


class LiveTools:
    def __init__(
        self, timeout: float, environment: Mapping[str, str] | None = None, budget: float = math.inf, root: str = "/"
    ) -> None:
        """``timeout`` is for each run, and ``budget`` for all of them together. ``root`` may hold a driver's tools."""
        self._timeout, self._root = timeout, root
        self._deadline = time.monotonic() + budget
        self._environment = {**os.environ, **(environment or {}), "LC_ALL": "C"}
        self._environment["PATH"] = search_path(self._environment.get("PATH", ""))
        self._killed_earlier: set[str] | None = None
        self._given_up: dict[str, ToolResult] = {}

    def run(self, argv: Sequence[str]) -> ToolResult:
        name = argv[0][:KERNEL_NAME_LENGTH]
        try:
            program = find_program(argv[0], self._environment["PATH"])
            launch = Launch((program,)) if program else find_in_driver_root(self._root, argv[0])
            if launch is None:
                return ToolResult("absent")
            result = self._given_up.get(name) or self._run(name, launch, argv[1:])
        except OSError as error:
            return finished(126, "", str(error))
        if result.status == "unresponsive":
            self._given_up[name] = result
        return result

    def _run(self, name: str, launch: Launch, arguments: Sequence[str]) -> ToolResult:
        if self._killed_earlier is None:
            self._killed_earlier = unkillable_programs()
        if name in self._killed_earlier and self._stays(lambda: name in unkillable_programs()):
            return ToolResult("unresponsive", survived_kill=True)
        timeout = min(self._timeout, self._deadline - time.monotonic())
        if timeout <= 0:
            return ToolResult("unresponsive", timeout=0)
        preload = {"LD_PRELOAD": ":".join(launch.preload)} if launch.preload else {}
        environment = {**self._environment, **preload}
        with started([*launch.words, *arguments], environment) as process, contextlib.suppress(TimeoutError):
            answer = collect(process, timeout)
            return finished(*answer) if answer else ToolResult("garbled")
        # By name too, since what we started may be a script around the tool.
        is_stuck = self._stays(lambda: process.poll() is None or name in unkillable_programs())
        return ToolResult("unresponsive", timeout=timeout, survived_kill=is_stuck)

    def _stays(self, is_alive: Callable[[], bool]) -> bool:
        """Whether a killed tool outlasts the time that it has to die. If the budget ends first, it does not."""
        enough = time.monotonic() + min(self._timeout, _SECONDS_TO_DIE)
        while is_alive() and time.monotonic() < self._deadline:
            if time.monotonic() >= enough:
                return True
            time.sleep(0.2)
        return False


def find_program(name: str, path: str) -> str | None:
    return shutil.which(name, path=search_path(path))


def search_path(path: str) -> str:
    """Services start with a bare PATH, and a relative folder in one is not to be trusted."""
    return ":".join(dict.fromkeys([*filter(os.path.isabs, path.split(":")), *SYSTEM_FOLDERS]))
