"""NVIDIA's tools where a container installed the driver, as GPU Operator and GKE do."""

from __future__ import annotations

import os
import re
import stat
from typing import Iterable, NamedTuple

from ..base.guarding import OTHERS_WRITE

DRIVER_ROOTS = ("run/nvidia/driver", "home/kubernetes/bin/nvidia")
TOOLS = ("nvidia-smi", "nvidia-imex-ctl")

_PROGRAM_FOLDERS = ("usr/bin", "usr/sbin", "bin", "sbin", "opt/bin")
_LIBRARY_FOLDERS = tuple(
    f"{top}{folder}" for top in ("usr/", "") for folder in ("lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu")
)
# Only these are loaded from there: the C library beside them does not suit the host's loader.
_LIBRARIES = ("libnvidia-ml.so.1", "libcuda.so.1")  # the second gives the CUDA version
_IMEX_CONFIG = "etc/nvidia-imex/config.cfg"
_MOST_LINKS = 40


class Launch(NamedTuple):
    words: tuple[str, ...]  # which come before the call's own arguments
    preload: tuple[str, ...] = ()


def find_in_driver_root(root: str, name: str) -> Launch | None:
    """Raises OSError for a tool that is there, and that we must not run."""
    for place in DRIVER_ROOTS if name in TOOLS else ():
        passed: list[str] = []
        top = _follow(os.path.realpath(root), place, passed)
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
        if os.path.isfile(found := _follow(top, path, way)) and not os.path.islink(found):
            passed += way
            return found
    return None


def _follow(top: str, path: str, passed: list[str]) -> str:
    """Where a path leads if ``top`` is the root, as it is for the container. Notes all that lies on the way."""
    here, names, links = top, path.split("/"), 0
    while names:
        name = names.pop(0)
        if name == "..":
            here = here if here == top else os.path.dirname(here)
        elif name not in ("", "."):
            passed.append(step := os.path.join(here, name))
            if os.path.islink(step) and (links := links + 1) <= _MOST_LINKS:
                target = os.readlink(step)
                here, names = top if target.startswith("/") else here, target.split("/") + names
            else:
                here = step
    return here


def _refuse_exposed(root: str, passed: list[str]) -> None:
    """Whoever can write to a folder on the way can replace what is in it, unless it is sticky like /tmp."""
    above = [root]
    while above[-1] != "/":
        above.append(os.path.dirname(above[-1]))
    for path in (*above, *passed):
        status = os.lstat(path)
        is_safe = stat.S_ISLNK(status.st_mode) or (path in above[1:] and status.st_mode & stat.S_ISVTX)
        if status.st_uid not in (0, os.geteuid()) or (status.st_mode & OTHERS_WRITE and not is_safe):
            raise OSError(f"not run, since others can change {path}")
