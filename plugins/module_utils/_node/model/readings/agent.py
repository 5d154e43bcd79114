"""Oracle's cloud agent, which configures the RDMA network there."""

from __future__ import annotations

from dataclasses import dataclass

from ..facts.cpu import Machine


@dataclass(frozen=True)
class CloudAgent:
    """Where it applies and has neither versions nor a problem, it is not installed."""

    applies: bool = False
    versions: tuple[str, ...] = ()  # rpm lists two while an upgrade runs
    problem: str | None = None


def is_oracle_cloud(machine: Machine) -> bool:
    return machine.asset_tag == "OracleCloud.com"
