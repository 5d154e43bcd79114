"""One fault history out of those of two jobs that overlapped. Times are in UTC, and compare as text."""

from __future__ import annotations

from typing import Any, Dict

from ..._node.health.fault_course import with_devices
from ..._node.model.verdict import Entity

_Fault = Dict[str, Any]


def joined_faults(ours: list[_Fault], theirs: list[_Fault]) -> list[_Fault]:
    joined = list(theirs)
    shared = {each["id"]: each for each in theirs}
    for fault in (each for each in ours if shared.get(each["id"]) != each):
        index = next((index for index, each in enumerate(joined) if _is_one(fault, each)), None)
        if index is not None:
            joined[index] = _as_one(fault, joined[index])
        else:
            joined.append({**fault, "id": f"{fault['id']}@{fault['start']}"} if fault["id"] in shared else fault)
    return _one_at_a_time(sorted(joined, key=lambda each: each["start"]))


def _is_one(ours: _Fault, theirs: _Fault) -> bool:
    """Without the node's word, the times decide. A job that missed a whole fault has given its id to the next."""
    if ours["check"] != theirs["check"]:
        return False
    if ours["journal_id"] and theirs["journal_id"]:
        return bool(ours["journal_id"] == theirs["journal_id"] or ours["id"] == theirs["id"])
    pairs = ((ours, theirs), (theirs, ours))
    overlap = all(one["end"] is None or other["start"] < one["end"] for one, other in pairs)
    return overlap or bool(ours["start"] == theirs["start"])


def _as_one(ours: _Fault, theirs: _Fault) -> _Fault:
    """A job that saw it end knows more than one that did not."""
    their_devices, our_devices = ([Entity(**each) for each in side["devices"]] for side in (theirs, ours))
    devices = (each._asdict().items() for each in with_devices(their_devices, our_devices))
    return {
        **theirs,
        "start": min(ours["start"], theirs["start"]),
        "end": min(filter(None, (ours["end"], theirs["end"])), default=None),
        "devices": [{key: value for key, value in each if value is not None} for each in devices],
        "is_enforced": ours["is_enforced"] or theirs["is_enforced"],
        "journal_id": theirs["journal_id"] or ours["journal_id"],
    }


def _one_at_a_time(faults: list[_Fault]) -> list[_Fault]:
    """Of a check's open faults, the earlier had ended when the later began."""
    standing: dict[str, int] = {}
    for index, fault in enumerate(faults):
        if fault["end"] is None:
            if (earlier := standing.get(fault["check"])) is not None:
                faults[earlier] = {**faults[earlier], "end": fault["start"]}
            standing[fault["check"]] = index
    return faults
