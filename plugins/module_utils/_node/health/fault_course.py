"""Where one fault ends and the next begins. The node's journal and the control node's history go by this."""

from __future__ import annotations

from typing import Iterable, Sequence

from ..model.verdict import Entity, Verdict

SILENCED = "(silenced until "  # how a silence marks the message of what it has made a warning


def is_over(verdict: Verdict | None) -> bool:
    """Neither a reading that can't tell nor a silence ends a fault. None is a check that was removed."""
    if verdict is None:
        return True
    return verdict.status in ("pass", "skipped") or (verdict.status == "warn" and SILENCED not in verdict.message)


def slot_of(device: Entity) -> tuple[str | None, int | None]:
    """A device is the same one under a new name."""
    return device.address or device.name, device.port


def is_elsewhere(known: Sequence[Entity], latest: Sequence[Entity]) -> bool:
    """Whether the devices of a fault are all well again, and others are faulty instead."""
    return bool(known and latest) and {slot_of(each)[0] for each in known}.isdisjoint(
        slot_of(each)[0] for each in latest
    )


def with_devices(known: Sequence[Entity], latest: Iterable[Entity]) -> tuple[Entity, ...]:
    """A slot is listed once for each part that was faulty in it."""
    devices = list(known)
    for device in latest:
        index = next((index for index, each in enumerate(devices) if _may_be_one(each, device)), None)
        if index is None:
            devices.append(device)
        else:
            earlier = devices[index]
            devices[index] = device._replace(serial=device.serial or earlier.serial, uuid=device.uuid or earlier.uuid)
    return tuple(devices)


def _may_be_one(one: Entity, other: Entity) -> bool:
    pairs = ((one.serial, other.serial), (one.uuid, other.uuid))
    return slot_of(one) == slot_of(other) and next((left == right for left, right in pairs if left and right), True)
