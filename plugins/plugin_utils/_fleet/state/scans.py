"""The last good scan of each InfiniBand fabric, in the state folder."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import partial

from ....module_utils._node.base.errors import RackwiseError
from ..model.subnet import Subnet, plain_subnet, read_cabled_subnet, read_subnet
from .folder import State

FOLDER = "infiniband"
_PREFIX = "fabric-"


def load_scans(state: State, *, with_cables: bool = False) -> dict[str, Subnet]:
    """By file name. A damaged one is passed over with a warning, until the next scan replaces it."""
    scans, read = {}, partial(read_cabled_subnet if with_cables else read_subnet, where="fabric")
    for name in (f"{FOLDER}/{each}" for each in state.names_in(FOLDER) if fnmatchcase(each, f"{_PREFIX}*.json")):
        if scan := state.load_or_warn(name, read, "it is ignored, and can be deleted"):
            scans[name] = scan
    return scans


def store_scan(state: State, subnet: Subnet) -> str:
    """Replace what is stored of the same fabric, unless half of it has gone, as when the scanner's leaf is cut off.

    Gives the file's name.
    """
    earlier = {name: scan for name, scan in load_scans(state).items() if _is_same_fabric(scan, subnet)}
    for name, scan in earlier.items():
        if 2 * len(subnet.adapters) <= len(scan.adapters):
            raise RackwiseError(
                f"it found {len(subnet.adapters)} of the {len(scan.adapters)} ports that the fabric had "
                f"(if the fabric has shrunk, delete {state.path(name)})"
            )
    name, *joined = earlier or [f"{FOLDER}/{_PREFIX}{min(subnet.switches):016x}.json"]
    state.write(name, plain_subnet(subnet))
    for other in joined:
        state.write_text(other, None)
    return name


def _is_same_fabric(old: Subnet, new: Subnet) -> bool:
    if old.switches.keys() & new.switches.keys():
        return True
    ports = {adapter.port_guid for adapter in new.adapters}
    return 2 * sum(adapter.port_guid in ports for adapter in old.adapters) > len(old.adapters)
