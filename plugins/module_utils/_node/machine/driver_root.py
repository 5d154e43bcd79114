"""NVIDIA's tools where a container installed the driver, as GPU Operator and GKE do."""

from __future__ import annotations

import os
import re
from typing import Iterable, NamedTuple

from .exposure import follow, is_exposed

DRIVER_ROOTS = ("run/nvidia/driver", "home/kubernetes/bin/nvidia")
TOOLS = ("nvidia-smi", "nvidia-imex-ctl")

_PROGRAM_FOLDERS = ("usr/bin", "usr/sbin", "bin", "sbin", "opt/bin")
_LIBRARY_FOLDERS = tuple(
    f"{top}{folder}" for top in ("usr/", "") for folder in ("lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu")
)
# Only these are loaded from there: the C library beside them does not suit the host's loader.
_LIBRARIES = ("libnvidia-ml.so.1", "libcuda.so.1")  # the second gives the CUDA version
_IMEX_CONFIG = "etc/nvidia-imex/config.cfg"


class Launch(NamedTuple):
    words: tuple[str, ...]  # which come before the call's own arguments
    preload: tuple[str, ...] = ()


def find_in_driver_root(root: str, name: str) -> Launch | None:
    """Raises OSError for a tool that is there, and that we must not run."""
    for place in DRIVER_ROOTS if name in TOOLS else ():
        passed: list[str] = []
        top = follow(os.path.realpath(root), place, passed)
        program = _find(top, (f"{folder}/{name}" for folder in _PROGRAM_FOLDERS), passed)
        if program is None:
            continue
        found = (_find(top, (f"{folder}/{each}" for folder in _LIBRARY_FOLDERS), passed) for each in _LIBRARIES)
        libraries = tuple(filter(None, found))
        config = _find(top, [_IMEX_CONFIG], passed) if name == "nvidia-imex-ctl" else None
        _refuse_exposed(os.path.realpath(root), passed)
        if re.search(r"[\s:$]", "".join(libraries)):
            raise OSError(f"not run, since the loader would misread the path {top}")
        return Launch((program, "-c", config) if config else (program,), libraries)
    return None


def _find(top: str, paths: Iterable[str], passed: list[str]) -> str | None:
    for path in paths:
        way: list[str] = []
        if os.path.isfile(found := follow(top, path, way)) and not os.path.islink(found):
            passed += way
            return found
    return None


def _refuse_exposed(root: str, passed: list[str]) -> None:
    above = [root]
    while above[-1] != "/":
        above.append(os.path.dirname(above[-1]))
    for path in (*above, *passed):
        if is_exposed(path, may_be_sticky=path in above[1:]):
            raise OSError(f"not run, since others can change {path}")
