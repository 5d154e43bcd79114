"""Says where an error arose, for code that does not know."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ....module_utils._node.base.errors import RackwiseError


@contextmanager
def errors_at(where: str) -> Iterator[None]:
    try:
        yield
    except RackwiseError as error:
        raise RackwiseError(f"{where}: {error}") from None
