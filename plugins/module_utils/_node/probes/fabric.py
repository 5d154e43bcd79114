"""Runs ibnetdiscover once for each InfiniBand fabric that the node is on."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Iterable

from ..base.parsing import guid_number
from ..machine.host import Host
from ..model.facts.rdma import RdmaFacts

TOOL = "ibnetdiscover"

_GUID_IN_DUMP = re.compile(r"\(([0-9a-f]{1,16})\)")
_DEVICE_IN_DUMP = re.compile(r"(?m)^(?:Switch|Ca)\s")


@dataclass(frozen=True)
class Scan:
    device: str
    port: int
    output: str


@dataclass(frozen=True)
class ScanFailure:
    device: str
    port: int
    problem: str


@dataclass(frozen=True)
class FabricInfo:
    fabrics: tuple[Scan, ...]
    failures: tuple[ScanFailure, ...]


def probe_fabrics(host: Host, rdma: RdmaFacts, skip: Iterable[int] = ()) -> FabricInfo:
    """A port that an earlier scan shows is on that scan's fabric, so it needs none of its own."""
    reached = set(skip)
    scans, failures = [], {}
    for device in rdma.devices:
        for port in device.ports:
            if not (device.is_adapter and port.active and port.link_layer == "InfiniBand"):
                continue
            guid = guid_number(port.guid) if port.guid else None
            if guid in reached:
                continue
            result = host.run(TOOL, "-C", device.name, "-P", str(port.number))
            if result.status == "ok" and _DEVICE_IN_DUMP.search(result.stdout):
                scans.append(Scan(device.name, port.number, result.stdout))
                reached.update(int(each, 16) for each in _GUID_IN_DUMP.findall(result.stdout))
            else:
                failures[ScanFailure(device.name, port.number, f"{TOOL} {result.problem()}")] = guid
    return FabricInfo(tuple(scans), tuple(failure for failure, guid in failures.items() if guid not in reached))
