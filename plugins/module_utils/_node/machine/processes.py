"""The tools' processes. Each has a session of its own, so a signal that ends us would not reach it."""

from __future__ import annotations

import contextlib
import os
import selectors
import signal
import subprocess
import threading
import time
from typing import Callable, Iterator, NoReturn

from ..base.parsing import pairs

MAX_OUTPUT_BYTES = 128 * 2**20
_POLL_SECONDS = 0.02

_running: set[int] = set()
_starting: set[int] = set()  # threads whose tool may exist, and is not yet in _running
_signals: list[int] = []
_has_ended = threading.Event()


def _end_as_usual(number: int) -> NoReturn:
    if number == signal.SIGINT:
        raise KeyboardInterrupt
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # a container's first process outlives that


def end_tools_on_signals(then: Callable[[int], NoReturn] = _end_as_usual) -> None:
    """A tool that survives this has been killed, which is how later runs know that it is stuck."""

    def end(number: int, _frame: object) -> None:
        _signals.append(number)
        if threading.get_ident() in _starting:  # we interrupted that, and it will send the signal again
            return
        while _starting:
            time.sleep(_POLL_SECONDS)
        _has_ended.set()
        for pid in tuple(_running):
            end_family(pid)
        then(number)

    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, end)


@contextlib.contextmanager
def started(
    argv: list[str], environment: dict[str, str], folder: str | None = None
) -> Iterator[subprocess.Popen[bytes]]:
    """Kills the tool on the way out. Raises OSError."""
    _starting.add(threading.get_ident())
    try:
        if _signals:
            raise InterruptedError("we are stopping")
        # The tool gets pipes of its own: one that held ours would hang whoever waits for our output.
        process = subprocess.Popen(
            argv,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment,
            cwd=folder,
            start_new_session=True,
        )
        _running.add(process.pid)
    finally:
        _starting.discard(threading.get_ident())
        if _signals and not _has_ended.is_set() and threading.current_thread() is threading.main_thread():
            signal.raise_signal(_signals[0])
    try:
        yield process
    finally:
        for pipe in filter(None, (process.stdout, process.stderr)):
            pipe.close()
        if process.poll() is None:
            end_family(process.pid)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        _running.discard(process.pid)


def collect(process: subprocess.Popen[bytes], timeout: float, keep: int | None = None) -> tuple[int, str, str] | None:
    """The exit code and both outputs, or None if there is too much. Raises TimeoutError.

    It reads only until the tool exits. The pipes may never close, if it left a child behind.
    With ``keep`` there is never too much: of each output, what follows that many bytes is dropped.
    """
    deadline = time.monotonic() + timeout
    output = {pipe.fileno(): bytearray() for pipe in (process.stdout, process.stderr) if pipe}
    with selectors.DefaultSelector() as selector:
        for pipe in output:
            selector.register(pipe, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            if _has_ended.is_set():
                raise InterruptedError("we are stopping")
            exit_code = process.poll()
            pause = _POLL_SECONDS if selector.get_map() else 0.001
            ready = selector.select(pause if exit_code is None else 0)
            if exit_code is not None and all(len(output[key.fd]) == keep for key, _events in ready):
                stdout, stderr = (each.decode("utf-8", "replace") for each in output.values())
                return exit_code, stdout, stderr
            for key, _events in ready:
                chunk = os.read(key.fd, 65536)
                output[key.fd] += chunk if keep is None else chunk[: keep - len(output[key.fd])]
                if not chunk:
                    selector.unregister(key.fd)
                if len(output[key.fd]) > MAX_OUTPUT_BYTES:
                    return None
    raise TimeoutError


def end_family(leader: int) -> None:
    """Kills a tool's session, and the descendants that have left it. ``timeout`` and job control leave its group."""
    for group in (leader, *_groups_of_family(leader)):
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)


def _groups_of_family(leader: int) -> set[int]:
    parents, groups, family = {}, {}, {leader}
    for pid in _process_ids():
        with contextlib.suppress(OSError, ValueError), open(f"/proc/{pid}/stat", "rb") as file:
            parents[pid], groups[pid], session = map(int, file.read().rpartition(b")")[2].split()[1:4])
            family |= {pid} if session == leader else set()
    while children := {pid for pid, parent in parents.items() if parent in family} - family:
        family |= children
    return {groups[pid] for pid in family & groups.keys()} - {0, os.getpgrp()}


def _process_ids() -> list[int]:
    """Empty where ``/proc`` is another namespace's, whose numbers are not the ones that we would signal."""
    with contextlib.suppress(OSError):
        if os.readlink("/proc/self") == str(os.getpid()):
            return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return []


def unkillable_programs() -> set[str]:
    return set(unkillable_processes().values())


def unkillable_processes() -> dict[str, str]:
    """By their ids, the names of this user's processes that were killed and live on, as in a hung driver.

    The kernel remembers this for us, so no state file is needed and none can go stale.
    """
    names = {}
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
                    names[pid] = status["Name"]
    return names
