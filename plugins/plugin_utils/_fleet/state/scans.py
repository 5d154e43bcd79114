"""The last good scan of each InfiniBand fabric, in the state folder."""

from __future__ import annotations

import os

from ....module_utils._node.base.errors import RackwiseError
from ..model.subnet import Subnet, plain_subnet, read_subnet
from .folder import DamagedFileError, State

FOLDER = "infiniband"
_PREFIX = "fabric-"


def load_scans(state: State) -> dict[str, Subnet]:
    """By file name. A damaged one is passed over with a warning, until the next scan replaces it."""
    scans = {}
    for name in _names(state):
        try:
            if data := state.read(name):
                scans[name] = _read_scan(data, state.path(name))
        except DamagedFileError as error:
            state.warnings.append(f"{error}; it is ignored, and can be deleted")
    return scans


def store_scan(state: State, subnet: Subnet) -> None:
    """Replace what is stored of the same fabric, unless most of it has gone, as when the scanner's leaf is cut off."""
    earlier = {name: scan for name, scan in load_scans(state).items() if _is_same_fabric(scan, subnet)}
    for name, scan in earlier.items():
        if 2 * len(subnet.adapters) < len(scan.adapters):
            raise RackwiseError(
                f"it found {len(subnet.adapters)} of the {len(scan.adapters)} ports that the fabric had "
                f"(if the fabric has shrunk, delete {state.path(name)})"
            )
    name, *joined = earlier or [f"{FOLDER}/{_PREFIX}{min(subnet.switches):016x}.json"]
    state.write(name, plain_subnet(subnet))
    for other in joined:
        state.write_text(other, None)


def _names(state: State) -> list[str]:
    try:
        names = sorted(os.listdir(state.path(FOLDER)))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise RackwiseError(f"cannot read {state.path(FOLDER)}: {error.strerror}") from None
    return [f"{FOLDER}/{name}" for name in names if name.startswith(_PREFIX) and name.endswith(".json")]


def _read_scan(data: object, path: str) -> Subnet:
    try:
        return read_subnet(data, "fabric")
    except RackwiseError as error:
        raise DamagedFileError(f"{path} is damaged: {error}") from None


def _is_same_fabric(old: Subnet, new: Subnet) -> bool:
    if old.switches.keys() & new.switches.keys():
        return True
    ports = {adapter.port_guid for adapter in new.adapters}
    return 2 * sum(adapter.port_guid in ports for adapter in old.adapters) > len(old.adapters)
