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
