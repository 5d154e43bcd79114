"""The edge between lookups and the steps."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any, cast

from ansible.errors import AnsibleLookupError

from ...module_utils._node.base.errors import RackwiseError
from .._fleet.steps.task import Engine, Task
from .private import OwnHost


@contextlib.contextmanager
def lookup_task(lookup: object, variables: Mapping[str, Any] | None) -> Iterator[Task]:
    """A task that has only its own host's variables, and reaches no host."""
    try:
        yield Task(cast(Engine, OwnHost(lookup, variables or {})))
    except RackwiseError as error:
        raise AnsibleLookupError(str(error)) from None
