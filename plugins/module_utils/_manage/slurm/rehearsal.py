"""Tries files on a throwaway ``slurmctld``. Slurm has no other way to check them."""

from __future__ import annotations

import os
import re
from typing import Iterator, Mapping, NamedTuple, Sequence

from ..._node.base.ordering import grouped
from .config import NODES_FILE, SlurmConfig
from .controller import SlurmController
from .install import GRES_FILE
from .mark import is_ours
from .throwaway import AUTHENTICATIONS, Start, start

# 22.05 wants a node and a partition.
_SPARE_NODE = "NodeName=rackwise-rehearsal Sockets=64 CoresPerSocket=256 State={state}"
_SPARE_PARTITION = "PartitionName=rackwise-rehearsal Nodes=rackwise-rehearsal"
_HARMLESS = re.compile(r"state (save )?file|gettimeofday|Could not open|default partition|MPI|mpi/")
_RELATIVE_INCLUDE = re.compile(r"(?im)^([ \t]*include[ \t]+)(?=[^/\s])")


class Rehearsal(NamedTuple):
    ran: bool
    problem: str | None = None  # with the files if it ran, and otherwise with this machine


def rehearse(
    controller: SlurmController, files: Mapping[str, str], plugin: str | None, nodes: Sequence[str]
) -> Rehearsal:
    """``nodes`` are those that our own file of node lines does not define."""
    config = controller.config
    basics = [f'PluginDir="{config.plugin_dir}"'] if config.plugin_dir else []
    obstacles = {}
    for authentication in AUTHENTICATIONS:
        # Blame the files only if Slurm starts without them.
        bare = start(controller, authentication, [*basics, _SPARE_NODE.format(state="FUTURE"), _SPARE_PARTITION], {})
        if bare.failure is None:
            given = _as_seen_from_elsewhere(files, config.folder)
            lines = [*basics, *_site_lines(config, plugin, nodes, GRES_FILE in given)]
            return Rehearsal(True, _problem(start(controller, authentication, lines, given), bare.errors))
        obstacles[f"auth/{authentication}"] = _problem(bare, ())
    causes = grouped(obstacles, lambda name: obstacles[name])
    listed = (cause if len(causes) == 1 else f"with {' or '.join(names)}, {cause}" for cause, names in causes.items())
    return Rehearsal(False, "; ".join(filter(None, listed)))


def _as_seen_from_elsewhere(files: Mapping[str, str], folder: str) -> dict[str, str]:
    """A site's own gres.conf is left out, since it speaks of hardware that the imaginary nodes lack."""
    return {
        name: _RELATIVE_INCLUDE.sub(lambda match: match.group(1) + os.path.join(folder, ""), text)
        for name, text in files.items()
        if name != GRES_FILE or is_ours(text)
    }


def _site_lines(config: SlurmConfig, plugin: str | None, nodes: Sequence[str], has_gres: bool) -> Iterator[str]:
    if config.gres_types:
        yield f"GresTypes={','.join(config.gres_types)}"
    if plugin:
        yield f"TopologyPlugin=topology/{plugin}"
    # Slurm looks up no address for a future node. Before 24.11, one NodeAddr could not serve a list of names.
    yield "NodeName=DEFAULT State=FUTURE"
    yield from (f"NodeName={hostlist}" for hostlist in nodes if hostlist)
    if config.includes_nodes:
        yield f"Include {NODES_FILE}"
    # Only for a cloud node does slurmctld read gres.conf, which would otherwise first fail in every slurmd.
    yield _SPARE_NODE.format(state="CLOUD" if has_gres else "FUTURE")
    yield _SPARE_PARTITION
    yield from config.node_users


def _problem(attempt: Start, usual_errors: Sequence[str]) -> str | None:
    """The fatal line and the errors just before it."""
    errors = [error for error in attempt.errors if error not in usual_errors and not _HARMLESS.search(error)]
    return attempt.failure and ("; ".join(errors[-3:]) or attempt.failure)
