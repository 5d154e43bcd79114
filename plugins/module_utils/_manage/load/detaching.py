"""Leaves a function running in the background, free of Ansible."""

from __future__ import annotations

import gc
import os
import signal
from typing import Callable, NoReturn, Sequence

from ..._node.base.errors import RackwiseError

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


def detach(work: Callable[[], None], locks: Sequence[int]) -> None:
    """``locks`` pass to the new process, which keeps no other file. It can import nothing: the module's zip goes."""
    try:
        child = os.fork()
        if child == 0:
            _leave(work, locks)
        if os.waitpid(child, 0)[1]:
            raise RackwiseError("cannot start a process in the background")
    finally:
        for descriptor in locks:
            os.close(descriptor)


def _leave(work: Callable[[], None], locks: Sequence[int]) -> NoReturn:
    status = 1
    try:
        gc.freeze()  # an inherited file object must never close a number that is in use again
        os.setsid()
        os.chdir("/")
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(nothing, stream)
        for descriptor in map(int, os.listdir("/proc/self/fd")):
            if descriptor > 2 and descriptor not in locks:
                os.closerange(descriptor, descriptor + 1)  # which, unlike close, accepts the listing's own
        if os.fork() == 0:
            work()
        status = 0
    finally:
        os._exit(status)
