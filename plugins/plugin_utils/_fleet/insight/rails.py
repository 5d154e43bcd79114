"""Rails that are cabled to another leaf than their neighbours'."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from ....module_utils._node.health.verdict import Entity
from ..placement import Placements
from ..state import State
from .outliers import Outlier

Wiring = Mapping[str, object]


def load_wiring(state: State) -> Wiring:
    return {}


def miswired_rails(wiring: Wiring, placements: Placements) -> list[Outlier]:
    return []


def leaves_of(wiring: Wiring, host: str, entities: Iterable[Entity]) -> tuple[str, ...]:
    return ()
