"""What a node's lines may have, in each release of Slurm."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.slurm_version import Version
from ...model.node_lines import NodeLines
from .gres import AUTODETECT
from .nodes import SlurmHost

_NEWEST_KNOWN = (26, 5)
_MIG_SINCE = (21, 8)
_ALWAYS = """
    bcastaddr boards corespeccount corespersocket cpubind cpus cpuspeclist feature features gres memspeclimit nodeaddr
    nodehostname port procs realmemory reason sockets socketsperboard state threadspercore tmpdisk tresweights weight
"""
_SINCE: dict[str, Version] = {
    **dict.fromkeys(_ALWAYS.split(), (0, 0)),
    "restrictedcorespergpu": (24, 5),
    "topology": (25, 5),
    "gresconf": (25, 11),
    "parameters": (25, 11),
    "suspendtime": (26, 5),
}


def refuse_unknown_options(hosts: Iterable[SlurmHost], release: Version) -> None:
    """Slurm dies of such a key or, as with SuspendTime, takes it for a setting of the whole cluster.

    The throwaway slurmctld sees neither that, nor a file that slurm.conf has yet to include.
    """
    users: dict[str, list[str]] = {}
    for host in hosts:
        for key in host.choices.options:
            users.setdefault(key, []).append(host.name)
    for key, names in users.items():
        since, where = _SINCE.get(key.lower()), f"{PREFIX}slurm_node_options of {abridge(names)}"
        if since is None and release <= _NEWEST_KNOWN:
            raise RackwiseError(f"{where}: a node's line has no {key} in Slurm {_spelt(release)}")
        if since and release < since:
            raise RackwiseError(f"{where}: {key} needs Slurm {_spelt(since)} or later, and this is {_spelt(release)}")


def refuse_undetected_mig(nodes: Mapping[str, NodeLines], release: Version) -> None:
    """Such a node would never register, and before 20.11 no slurmd would start with our gres.conf."""
    if release < _MIG_SINCE and (names := [name for name, lines in nodes.items() if AUTODETECT in lines.gres]):
        raise RackwiseError(
            f"MIG on {abridge(names)} needs Slurm {_spelt(_MIG_SINCE)} or later, and this is {_spelt(release)}; "
            f"leave those hosts out of {PREFIX}slurm_hosts, or upgrade Slurm"
        )


def _spelt(release: Version) -> str:
    return "{}.{:02}".format(*release)
