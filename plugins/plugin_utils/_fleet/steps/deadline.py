"""A limit on a wait that has none of its own, such as for an SSH session that hangs once it is open."""

from __future__ import annotations

import contextlib
import signal
import time
from collections.abc import Iterator

from ....module_utils._node.base.errors import RackwiseError


class Overdue(BaseException):
    """Not an ``Exception``, which Ansible and urllib3 would catch and try again."""


@contextlib.contextmanager
def within(seconds: float) -> Iterator[None]:
    """For the main thread. The timer of a task's own ``timeout`` goes on afterwards."""

    def interrupt(*__: object) -> None:
        raise Overdue

    began, handler = time.monotonic(), signal.signal(signal.SIGALRM, interrupt)
    theirs, __ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    except Overdue:
        raise RackwiseError(f"no full answer within {seconds:g} s") from None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if theirs:
            signal.setitimer(signal.ITIMER_REAL, max(theirs - (time.monotonic() - began), 0.001))
