"""``facts.json`` and ``labels.json``: what a host was last found to have."""

from __future__ import annotations

from datetime import datetime
from typing import Any

from ....module_utils._node.base.values import as_mapping
from ....module_utils._node.model.facts.node import NodeFacts, plain_facts
from ..inputs.decode import read_facts
from ..inputs.times import as_time, now, stamp
from ..model.record import Record, digest
from .folder import DamagedFileError, State, host_file

FACTS_FILE = "facts.json"
HOST_LABELS_FILE = "labels.json"


def store_record(state: State, host: str, node: NodeFacts) -> None:
    name = host_file(host, FACTS_FILE)
    before = state.load_or_set_aside(name, read_seen_facts)
    record = {"host": host, "seen": stamp(now()), "facts": plain_facts(node)}
    state.write(name, record, counts=before is None or before[1] != node)


def read_seen_facts(data: dict[str, Any]) -> tuple[datetime, NodeFacts]:
    return as_time(data.get("seen"), "seen"), read_facts(data.get("facts"))


def load_record(state: State, host: str) -> Record | None:
    return state.load(host_file(host, FACTS_FILE), _read_record)


def _read_record(data: dict[str, Any]) -> Record:
    return digest(as_mapping(data.get("facts"), "facts"), as_time(data.get("seen"), "seen"))


def load_facts(state: State, host: str) -> NodeFacts | None:
    """The whole of a host's facts. None if it has no record, or a damaged one."""
    try:
        return state.load(host_file(host, FACTS_FILE), lambda data: read_facts(data.get("facts")))
    except DamagedFileError:
        return None
