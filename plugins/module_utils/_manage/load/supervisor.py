"""Runs one command, and sees to it that nothing of it outlives its timeout, a stop or the lease."""

from __future__ import annotations

import contextlib
import ctypes
import os
import selectors
import signal
import subprocess
import time
from typing import NamedTuple

from .detaching import ENDING_SIGNALS
from .folders import CommandFolder, LoadState, LoadStatus, RunFolder
from .processes import descendants, list_processes

GRACE_SECONDS = 10.0  # dcgmi needs some, to call off the diagnostic in its host engine
SECONDS_TO_DIE = 10.0
POLL_SECONDS = 0.05
STDOUT_BYTES = 512 * 2**10
STDERR_BYTES = 32 * 2**10

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


class LoadOrder(NamedTuple):
    id: str
    command: tuple[str, ...]
    timeout: float  # from the command's own start
    delay: float = 0.0
    is_server: bool = False


class _Excerpt:
    """The head and the tail of a stream."""

    def __init__(self, most: int) -> None:
        self._half, self._kept, self._left_out = most // 2, bytearray(), 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        excess = max(0, len(self._kept) - 2 * self._half)
        del self._kept[self._half : self._half + excess]
        self._left_out += excess

    def text(self) -> str:
        gap = f"\n[{self._left_out} bytes left out]\n".encode() if self._left_out else b""
        return (self._kept[: self._half] + gap + self._kept[self._half :]).decode("utf-8", "replace")


class Supervisor:
    def __init__(self, order: LoadOrder, run: RunFolder, start_at: float) -> None:
        self._order, self._run, self._start_at = order, run, start_at
        self._folder: CommandFolder = run.command(order.id)
        self._stdout, self._stderr = _Excerpt(STDOUT_BYTES), _Excerpt(STDERR_BYTES)
        self._pipes = selectors.PollSelector()
        self._is_signalled = False
        self._process: subprocess.Popen[bytes] | None = None

    def supervise(self) -> None:
        """The whole life of a detached process."""
        for number in ENDING_SIGNALS:
            signal.signal(number, self._note_signal)
        try:
            state = self._attend()
        finally:
            self._end_descendants()
        drained_by = time.monotonic() + 1  # a process that is not ours may have been handed a pipe
        while self._read(0) and time.monotonic() < drained_by:
            pass
        rc = self._process.returncode if self._process else None
        self._folder.write(LoadStatus(self._order.id, state, rc, self._stdout.text(), self._stderr.text()))

    def _attend(self) -> LoadState:
        self._folder.write(LoadStatus(self._order.id, "waiting", supervisor=os.getpid()))
        while not self._must_stop() and (wait := self._start_at - time.monotonic()) > 0:
            time.sleep(min(wait, POLL_SECONDS))
        if self._must_stop():
            return "stopped"
        try:
            process = self._process = self._launch()
        except (OSError, ValueError, subprocess.SubprocessError) as error:
            reason = getattr(error, "strerror", None) or error
            self._stderr.add(f"cannot run {self._order.command[0]}: {reason}".encode("utf-8", "replace"))
            return "not_started"
        deadline = time.monotonic() + self._order.timeout
        self._folder.write(LoadStatus(self._order.id, "running", supervisor=os.getpid()))
        # A server may put itself in the background.
        while self._reap() and (process.returncode is None or self._order.is_server):
            if self._must_stop():
                return "stopped"
            if time.monotonic() >= deadline:
                return "timed_out"
            self._read(POLL_SECONDS)
        return "exited"

    def _launch(self) -> subprocess.Popen[bytes]:
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # orphans become our children, whatever session they are in
        workplace = f"{self._folder.path}/work"
        os.mkdir(workplace, 0o700)
        process = subprocess.Popen(
            self._order.command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=workplace,
            env={**os.environ, "LC_ALL": "C"},
            start_new_session=True,
            preexec_fn=lambda: _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),  # pylint: disable=subprocess-popen-preexec-fn
        )
        for pipe, excerpt in ((process.stdout, self._stdout), (process.stderr, self._stderr)):
            if pipe:
                self._pipes.register(pipe, selectors.EVENT_READ, excerpt)
        return process

    def _note_signal(self, _number: int, _frame: object) -> None:
        self._is_signalled = True

    def _must_stop(self) -> bool:
        return self._is_signalled or self._folder.is_asked_to_stop() or not self._run.seconds_left()

    def _read(self, wait: float) -> bool:
        ready = self._pipes.select(wait)
        for key, __ in ready:
            if chunk := os.read(key.fd, 65536):
                key.data.add(chunk)
            else:
                self._pipes.unregister(key.fileobj)
        return bool(ready)

    def _reap(self) -> bool:
        """Whether any descendant is left."""
        while True:
            try:
                pid, status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return False
            if pid == 0:
                return True
            if self._process and pid == self._process.pid:
                self._process.returncode = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)

    def _end_descendants(self) -> None:
        for number, seconds in ((signal.SIGTERM, GRACE_SECONDS), (signal.SIGKILL, SECONDS_TO_DIE)):
            deadline = time.monotonic() + seconds
            signalled: set[int] = set()
            while self._reap() and time.monotonic() < deadline:
                living = descendants(list_processes(), [os.getpid()])
                for pid in sorted(living - signalled):
                    with contextlib.suppress(OSError):
                        os.kill(pid, number)
                signalled = living
                self._read(POLL_SECONDS)
        if self._reap():
            self._stderr.add(b"\na process of the command outlived SIGKILL, and may be stuck in a driver\n")


def _prctl(option: int, value: int) -> None:
    if _LIBC.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


_LIBC = ctypes.CDLL(None, use_errno=True)
