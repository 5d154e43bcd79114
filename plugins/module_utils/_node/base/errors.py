"""The one error that the library raises on purpose."""

from __future__ import annotations

import contextlib
from typing import Iterator


class RackwiseError(Exception):
    """Bad input. The message names the cause, and is shown to the user as it stands."""


@contextlib.contextmanager
def trying_to(work: str) -> Iterator[None]:
    """Turns the system's refusal into our error."""
    try:
        yield
    except OSError as error:
        raise RackwiseError(f"cannot {work}: {error.strerror}") from None


@contextlib.contextmanager
def errors_at(where: str) -> Iterator[None]:
    """Names the place for code that does not know it, such as the host: Ansible would blame a run's first one."""
    try:
        yield
    except RackwiseError as error:
        raise RackwiseError(f"{where}: {error}") from None
