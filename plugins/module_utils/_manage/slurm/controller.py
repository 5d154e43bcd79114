"""Slurm's own commands, on the Slurm controller."""

from __future__ import annotations

import math
import os
import re
from typing import Iterable, NamedTuple

from ..._node.base.errors import RackwiseError
from ..._node.machine.tools import LiveTools, ToolResult, find_program
from .config import NODES_FILE, SlurmConfig

UNNAMED = ""  # the one topology of a topology.conf
UNSIZED = ""  # in place of the fields of nodes that Slurm has, and does not show

HOLDING_NODES = "RUNNING,SUSPENDED,STOPPED,CONFIGURING,COMPLETING,RESIZING,SIGNALING"
_SIZE_FIELD = re.compile(r"(?<!\S)(NodeName|CPUTot|Sockets|CoresPerSocket|ThreadsPerCore|Gres|State)=(\S*)")
_NO_JOBS_BYTES = 64  # a job_state with only its header is shorter, and one with a job far longer


class LoadedNodes(NamedTuple):
    lines: dict[str, list[str]]  # the nodes that come from its files, by those fields of their line that size them
    allocated: list[str]


def slurm_environment(conf: str | None, prefix: str | None) -> dict[str, str]:
    folders = [os.path.join(prefix, name) for name in ("sbin", "bin")] if prefix else []
    return {
        **({"SLURM_CONF": conf} if conf else {}),
        "SLURM_TIME_FORMAT": "%s",
        "PATH": ":".join([*folders, os.environ.get("PATH", "")]),
    }


class SlurmController:
    def __init__(self, config: SlurmConfig, prefix: str | None, timeout: float) -> None:
        self.config = config
        self.timeout = timeout
        self._environment = slurm_environment(config.path, prefix)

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

    def loaded_nodes(self) -> LoadedNodes:
        nodes, shown = LoadedNodes({}, []), set()
        for line in self._answer("scontrol", "--all", "--future", "--oneliner", "show", "node").splitlines():
            fields = dict(reversed(_SIZE_FIELD.findall(line)))  # the first counts, since a reason may say anything
            name, state = fields.pop("NodeName", None), fields.pop("State", "")
            shown.add(name)
            if name and re.search("ALLOCATED|MIXED|COMPLETING", state):
                nodes.allocated.append(name)
            if name and "DYNAMIC_NORM" not in state:
                size = " ".join(f"{key}={value}" for key, value in sorted(fields.items()) if value != "(null)")
                nodes.lines.setdefault(size.replace("CPUTot=", "CPUs="), []).append(name)
        # 22.05 hides cloud nodes that are powered down, but still names them in their partitions.
        if self.version() < "23.02":
            partitions = self._answer("scontrol", "--all", "--oneliner", "show", "partition")
            if hidden := self._hostnames(re.findall(r"(?<!\S)Nodes=([^\s(]\S*)", partitions)) - shown:
                nodes.lines[UNSIZED] = sorted(hidden)
        return nodes

    def nodes_with_jobs(self, *among: str) -> list[str]:
        """Hostlists. A node's own state does not show a suspended job."""
        only = []
        if among:
            # squeue fails on a node that Slurm does not show by default, such as a future one. Those have no jobs.
            shown = re.findall(r"(?m)^NodeName=(\S+)", self._answer("scontrol", "--all", "--oneliner", "show", "node"))
            if not (names := self._hostnames(among).intersection(shown)):
                return []
            only = [f"--nodelist={','.join(sorted(names))}"]
        listed = self._answer("squeue", "--all", "--noheader", f"--states={HOLDING_NODES}", "--format=%N", *only)
        return sorted(set(listed.split()))

    def may_have_jobs(self) -> bool:
        """For a controller that does not answer. Jobs run on without it."""
        try:
            return os.path.getsize(os.path.join(self.config.state_folder, "job_state")) > _NO_JOBS_BYTES
        except OSError as error:
            return not isinstance(error, FileNotFoundError)

    def loaded_settings(self) -> dict[str, str]:
        return dict(re.findall(r"(?m)^(\S+) *= *(.*)", self._run("scontrol", "show", "config").stdout))

    def not_yet_read(self, paths: Iterable[str], settings: dict[str, str]) -> list[str]:
        """Those of the files that changed after slurmctld last started, which since 23.11 a reconfigure does."""
        started = int(settings["BOOT_TIME"]) if settings.get("BOOT_TIME", "").isdigit() else math.inf
        if self.version() >= "23.11":
            return [path for path in paths if int(os.stat(path).st_mtime) > started]
        # Before that, only its checksum of slurm.conf and the includes tells.
        if not settings.get("HASH_VAL", "").startswith("Different"):
            return []
        return [path for path in paths if os.path.basename(path) == NODES_FILE and os.stat(path).st_mtime >= started]

    def reconfigure(self) -> str | None:
        """What went wrong, if anything. In the foreground slurmctld dies of a bad file, yet reports success."""
        result = self._run("scontrol", "reconfigure")
        if result.status != "ok":
            return f"scontrol reconfigure {result.problem()}"
        return None if self.is_running() else "slurmctld stopped answering after scontrol reconfigure"

    def _hostnames(self, hostlists: Iterable[str]) -> set[str]:
        joined = ",".join(sorted(set(hostlists)))
        return set(self._answer("scontrol", "show", "hostnames", joined).split()) if joined else set()

    def _answer(self, *argv: str) -> str:
        result = self._run(*argv)
        if result.status != "ok":
            raise RackwiseError(f"can't tell which nodes have jobs, because {argv[0]} {result.problem()}")
        return result.stdout

    def _run(self, *argv: str) -> ToolResult:
        return LiveTools(self.timeout, self._environment).run(argv)
