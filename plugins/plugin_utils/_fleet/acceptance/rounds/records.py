"""Who takes part in the active tests, and what each round measured."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

# In the order in which they run. The first is a test on one node. The others are a rail's rounds.
Stage = Literal["alone", "within", "adapters", "across", "uplinks"]


@dataclass(frozen=True)
class Standard:
    """What a test's figures are held to. Hosts are peers only if theirs are equal."""

    test: str
    peers: str  # stands for the hardware, the fabric and the command
    unit: str = ""
    floor: float | None = None
    tolerance: float = 0


@dataclass(frozen=True)
class Entrant:
    """A host in a test on one node, or one of its ports in a test on two."""

    host: str
    standard: Standard
    rail: int | None = None  # None in a test on one node
    leaf: str | None = None
    address: str | None = None
    device: str | None = None
    port: int = 1
    guid: str | None = None
    gpus: int = 0

    @property
    def part(self) -> str | None:
        return self.device and self.device + (f" port {self.port}" if self.port > 1 else "")


class Flow(NamedTuple):
    client: str
    server: str | None = None  # None in a test on one node


@dataclass(frozen=True)
class Defect:
    """What a tool itself says is broken."""

    message: str
    part: str | None = None
    serial: str | None = None


@dataclass(frozen=True)
class Trial:
    client: str
    server: str | None = None
    figure: float | None = None
    problem: str | None = None  # why nothing was measured
    defects: tuple[Defect, ...] = ()

    @property
    def hosts(self) -> frozenset[str]:
        return frozenset(filter(None, (self.client, self.server)))


@dataclass(frozen=True)
class Round:
    """In a round that is only planned, the trials have no results."""

    standard: Standard
    rail: int | None
    stage: Stage
    trials: tuple[Trial, ...]
