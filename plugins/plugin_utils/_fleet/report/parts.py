"""The parts list: every machine, accelerator and adapter, with its serial number."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from ..inputs.times import stamp_if_known
from .csv_text import Row
from .host_view import HostView
from .insight.hardware import PART_KINDS
from .insight.installed import installed_parts

PART_COLUMNS = ("host", "rack", "domain", "kind", "slot", "name", "product", "serial", "firmware", "seen", "note")


def part_rows(hosts: Iterable[HostView]) -> Iterator[Row]:
    """Every host has a row, so that one whose parts are unknown is not taken to have none."""
    for host in hosts:
        place, hardware = host.placement, host.hardware
        common = {"host": host.name, "rack": place.rack, "domain": place.domain, "seen": stamp_if_known(host.seen)}
        unknown = [f"{kind.upper()}s" for kind in PART_KINDS if hardware is None or kind in hardware.unknown]
        yield {
            **common,
            "kind": "machine",
            "product": hardware and hardware.machine,
            "serial": hardware and hardware.serial,
            "firmware": hardware and hardware.bios,
            "note": f"not known: {', '.join(unknown)}" if unknown else None,
        }
        for part in installed_parts(host):
            yield {
                **common,
                "kind": part.kind,
                "slot": part.address,
                "name": part.name,
                "product": part.product,
                "serial": part.serial,
                "firmware": part.firmware,
                "note": "not on the bus" if part.on_bus is False and not part.usable else None,
            }
