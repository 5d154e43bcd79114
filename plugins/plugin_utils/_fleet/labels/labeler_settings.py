"""The labeler role's own variables."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from ....module_utils._node.base.values import as_bool, as_int, as_state
from ....module_utils._node.features.settings import INTERVAL, TOOL_INTERVAL, Seconds
from ..inputs.variables import Variables


@dataclass(frozen=True)
class LabelerRole:
    enabled: bool
    state: str
    interval: int
    tool_interval: int


def read_labeler_role(variables: Variables) -> LabelerRole:
    def seconds(name: str, allowed: Seconds) -> int:
        return variables.get(name, partial(as_int, least=allowed.least, most=allowed.most), allowed.default)

    return LabelerRole(
        enabled=variables.get("labeler_enabled", as_bool, False),
        state=variables.get("labeler_state", as_state, "present"),
        interval=seconds("labeler_interval", INTERVAL),
        tool_interval=seconds("labeler_tool_interval", TOOL_INTERVAL),
    )
