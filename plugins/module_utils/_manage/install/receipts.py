"""What each role has installed on this host, so that it can all be removed."""

from __future__ import annotations

import glob
import json
from typing import NamedTuple, Sequence

from ..._node.base.atomic import make_folder, read_text, replace_file
from ..._node.base.errors import RackwiseError

FOLDER = "/var/lib/rackwise/installed"
FORMAT = 1


class Receipt(NamedTuple):
    files: Sequence[str] = ()
    started: Sequence[str] = ()
    made_folders: Sequence[str] = ()  # parents first
    outputs: Sequence[str] = ()
    running: str | None = None  # a digest of what the units were last started with
    borrowed: Sequence[str] = ()


def receipt_path(role: str) -> str:
    return f"{FOLDER}/{role}.json"


def read_receipt(role: str) -> Receipt | None:
    text = read_text(receipt_path(role))
    if text is None:
        return None
    try:
        fields = json.loads(text)
        if fields.pop("format") == FORMAT:
            return Receipt(**fields)
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise RackwiseError(f"{receipt_path(role)} is not a receipt of format {FORMAT}; remove it and install again")


def write_receipt(role: str, receipt: Receipt) -> None:
    make_folder(FOLDER)
    replace_file(receipt_path(role), json.dumps({"format": FORMAT, **receipt._asdict()}, indent=1).encode())


def others_are_installed(role: str) -> bool:
    """A role's parts, whose receipts are named ``role.part``, go with it."""
    return any(not path.startswith(f"{FOLDER}/{role}.") for path in glob.glob(receipt_path("*")))
