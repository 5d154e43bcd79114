"""Slurm's own commands, on the Slurm controller."""

from __future__ import annotations

import os
import re
from typing import Iterable

from ..._node.base.errors import RackwiseError
from ..._node.machine.tools import LiveTools, ToolResult, find_program
from .config import SlurmConfig

UNNAMED = ""  # the one topology of a topology.conf


class SlurmController:
    def __init__(self, config: SlurmConfig, prefix: str | None, timeout: float) -> None:
        self.config = config
        self.timeout = timeout
        folders = [os.path.join(prefix, name) for name in ("sbin", "bin")] if prefix else []
        self._environment = {
            "SLURM_CONF": config.path,
            "SLURM_TIME_FORMAT": "%s",
            "PATH": ":".join([*folders, os.environ.get("PATH", "")]),
        }

    @property
    def daemon(self) -> str | None:
        return find_program("slurmctld", self._environment["PATH"])

    def version(self) -> str:
        result = self._run("slurmctld", "-V")
        match = re.search(r"[0-9]+\.[0-9]+\S*", result.stdout)
        if match is None:
            raise RackwiseError(f"Slurm's version is unknown, because slurmctld {result.problem()}")
        return match.group()

    def is_running(self) -> bool:
        return " is UP" in self._run("scontrol", "ping").stdout

    def node_names(self) -> list[str]:
        """Those of the running Slurm controller, which include dynamic nodes."""
        return sorted(set(self._run("sinfo", "--all", "--noheader", "--format=%N").stdout.split()))

    def loaded_topologies(self, names: Iterable[str]) -> dict[str, str | None]:
        results = {name: self._run("scontrol", "show", "topology", *filter(None, [name])) for name in names}
        return {name: result.stdout if result.status == "ok" else None for name, result in results.items()}

    def not_yet_read(self, paths: Iterable[str]) -> list[str]:
        """Those of the files that changed after slurmctld last started, which since 23.11 a reconfigure does."""
        if self.version() < "23.11":
            return []
        read_at = re.search(r"BOOT_TIME *= *([0-9]+)", self._run("scontrol", "show", "config").stdout)
        return [path for path in paths if read_at and int(os.stat(path).st_mtime) > int(read_at.group(1))]

    def reconfigure(self) -> str | None:
        """What went wrong, if anything. In the foreground slurmctld dies of a bad file, yet reports success."""
        result = self._run("scontrol", "reconfigure")
        if result.status != "ok":
            return f"scontrol reconfigure {result.problem()}"
        return None if self.is_running() else "slurmctld stopped answering after scontrol reconfigure"

    def _run(self, *argv: str) -> ToolResult:
        return LiveTools(self.timeout, self._environment).run(argv)
