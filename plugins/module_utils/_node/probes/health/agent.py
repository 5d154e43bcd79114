from __future__ import annotations

from ...readings.agent import CloudAgent


def probe_agent(*_arguments: object) -> CloudAgent:
    return CloudAgent()
