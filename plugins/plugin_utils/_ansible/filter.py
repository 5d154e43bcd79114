"""The edge between filters and the library."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from ansible.errors import AnsibleFilterError

from ...module_utils._node.base.errors import RackwiseError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def as_filter(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Report the library's errors as filter errors, under the filter's name."""

    @functools.wraps(function)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except RackwiseError as error:
            raise AnsibleFilterError(f"{function.__name__}: {error}") from None

    return wrapper
