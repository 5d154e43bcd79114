"""The state folder as the inventory plugin reads it: a few lines about each host. Nothing is written."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple, TypeVar

from ....module_utils._node.base.bounded import check_depth
from ....module_utils._node.base.values import as_mapping
from ....module_utils._node.model.facts.node import FACT_PREFIX, SUBJECTS
from ..inputs.decode import decode
from ..inputs.times import as_time, now, stamp_if_known
from ..model.placement import Located, Placement
from ..model.record import Record, digest
from ..state.contact import silent_since
from ..state.facts import FACTS_FILE
from ..state.folder import DamagedFileError, State, host_file
from ..state.health import HEALTH_FILE, load_health
from ..state.orphans import recorded_hosts
from ..state.placements import FILE, load_placements
from .model import Health
from .status import health_of

Value = TypeVar("Value")

_FACT_NAMES = [FACT_PREFIX + subject for subject in SUBJECTS]


class Overview(NamedTuple):
    """The host variable ``rackwise_record``."""

    seen: str | None
    checked: str | None
    health: Health
    faults: list[str]
    products: dict[str, int]
    microarchitecture: str | None
    leaf: str | None
    fabric: list[str]
    domain: str | None
    sub_domain: str | None
    rack: str | None


@dataclass(frozen=True)
class _Processor:
    microarchitecture: str | None = None


class Overviews:
    """A damaged file is named in ``warnings``, and counts as missing."""

    def __init__(self, folder: str, stale_after: timedelta) -> None:
        self._state, self._stale_after, self._now = State(folder, check_mode=True), stale_after, now()
        self.warnings: list[str] = []
        self._located = self._unless_damaged(_placements, self._state)

    def members(self) -> list[str]:
        """The fleet of the last topology run, failing that every host that has a record."""
        return recorded_hosts(self._state) if self._located is None else list(self._located)

    def overview(self, host: str) -> Overview:
        facts = self._unless_damaged(self._state.load, host_file(host, FACTS_FILE), _read_facts)
        record, processor = facts or (None, _Processor())
        health = self._unless_damaged(load_health, self._state, host)
        silent = self._unless_damaged(silent_since, self._state, host)
        located = (self._located or {}).get(host)
        place, seen = located.placement if located else Placement(), record.seen if record else None
        return Overview(
            seen=stamp_if_known(seen),
            checked=stamp_if_known(health.seen if health else None),
            health=health_of(seen, health, silent, self._stale_after, self._now),
            faults=sorted(health.having("fault")) if health else [],
            products=dict(Counter(record.accelerators or ())) if record else {},
            microarchitecture=processor.microarchitecture,
            leaf=place.fabric[0] if place.fabric else None,
            fabric=list(place.fabric),
            domain=place.domain,
            sub_domain=place.sub_domain,
            rack=place.rack,
        )

    def facts(self, host: str, overview: Overview) -> dict[str, Any]:
        """Only the known subjects, so that a record can't set any other variable."""
        facts = self._section(host, FACTS_FILE, "facts") if overview.seen else {}
        return {name: facts[name] for name in _FACT_NAMES if name in facts}

    def verdicts(self, host: str, overview: Overview) -> dict[str, Any]:
        return self._section(host, HEALTH_FILE, "checks") if overview.checked else {}

    def _section(self, host: str, file: str, key: str) -> dict[str, Any]:
        def read(data: dict[str, Any]) -> dict[str, Any]:
            return dict(as_mapping(check_depth(data, key).get(key, {}), key))

        return self._unless_damaged(self._state.load, host_file(host, file), read) or {}

    def _unless_damaged(self, load: Callable[..., Value], *arguments: object) -> Value | None:
        try:
            return load(*arguments)
        except DamagedFileError as error:
            self.warnings.append(f"{error}; it is skipped")
            return None


def _placements(state: State) -> dict[str, Located] | None:
    return load_placements(state) if state.read(FILE) else None


def _read_facts(data: dict[str, Any]) -> tuple[Record, _Processor]:
    facts = as_mapping(data.get("facts"), "facts")
    record = digest(facts, as_time(data.get("seen"), "seen"))
    return record, decode(_Processor, facts["rackwise_cpu"], "facts.rackwise_cpu")
