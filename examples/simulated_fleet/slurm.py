"""A synthetic Slurm cluster, as ``slurm`` in the fleet's description has it."""

from __future__ import annotations

import json
import shlex
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.hostlist import expand


def write_slurm(description: Mapping[str, Any], hosts: Iterable[str], prefix: Path) -> Path:
    """Gives the ``rackwise_slurm_prefix`` under which its commands are."""
    busy = {host for job in description["jobs"] for host in expand(job["hosts"])}
    nodes = [_node(host, host in busy, description["drained"].get(host)) for host in hosts]
    cluster = prefix / "cluster.json"
    (prefix / "bin").mkdir(parents=True, exist_ok=True)
    cluster.write_text(json.dumps({"nodes": nodes, "jobs": list(map(_job, description["jobs"]))}, indent=1))
    # Without a sacct of its own, a job that is not found would be sought in this machine's real accounting.
    for name in ("sinfo", "squeue", "sacct"):
        command = shlex.join([sys.executable, "-I", str(Path(__file__).with_name("slurm_commands.py")), str(cluster)])
        (prefix / "bin" / name).write_text(f'#!/bin/sh\nexec {command} {name} "$@"\n')
        (prefix / "bin" / name).chmod(0o755)
    return prefix


def _node(name: str, is_busy: bool, drain: Mapping[str, Any] | None) -> dict[str, object]:
    return {
        "NodeList": name,
        "StateComplete": ("allocated" if is_busy else "idle") + ("+drain" if drain else ""),
        "Available": "up",
        "TimeStamp": _seconds(drain["hours_ago"]) if drain else "Unknown",
        "Reason": drain["reason"] if drain else "none",
    }


def _job(job: Mapping[str, Any]) -> dict[str, object]:
    number = str(job["id"])
    times = {"%S": _seconds(job["hours_ago"]), "%e": "NONE"}
    return {
        "%i": number,
        "%A": number,
        "%T": "RUNNING",
        **times,
        "%N": job["hosts"],
        "%u": job["user"],
        "%j": job["name"],
    }


def _seconds(hours_ago: float) -> int:
    return int(time.time() - 3600 * hours_ago)
