"""Gives a kubeconfig's exec plugin the deadline that the ``kubernetes`` package has no setting for."""

from __future__ import annotations

import contextlib
import subprocess
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

from ....module_utils._node.base.errors import RackwiseError
from ..inputs.declaring import PREFIX


@contextlib.contextmanager
def plugin_deadline(provider: Any, seconds: float) -> Iterator[None]:
    """``provider`` is the package's module that starts the plugin. It swallows any error, so ours comes afterwards."""
    late = []

    class Plugin(subprocess.Popen[str]):
        def communicate(self, input: str | None = None, timeout: float | None = None) -> tuple[str, str]:
            try:
                return super().communicate(input, seconds)
            except subprocess.TimeoutExpired:
                with self:  # closes the pipes, which the plugin's own children may hold for ever
                    self.kill()
                late.append(self)
                raise

    provider.subprocess = SimpleNamespace(**{**vars(subprocess), "Popen": Plugin})
    try:
        yield
    finally:
        provider.subprocess = subprocess
    if late:
        raise RackwiseError(f"its exec plugin gave no answer within {seconds:g} s ({PREFIX}kubernetes_timeout)")
