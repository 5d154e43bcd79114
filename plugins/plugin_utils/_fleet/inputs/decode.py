"""Turns JSON data back into typed records. An error names the field that does not fit."""

from __future__ import annotations

import functools
import inspect
import typing
from collections.abc import Callable, Mapping
from dataclasses import is_dataclass
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_choice, as_list, as_mapping, as_text, refuse
from ....module_utils._node.model.display_cards import without_display_cards
from ....module_utils._node.model.facts.node import FACT_PREFIX, NodeFacts
from .times import as_time

Record = TypeVar("Record")
Decoder = Callable[[Any, str], Any]


def decode(kind: type[Record], data: object, where: str) -> Record:
    """Keys that the record lacks are passed over, so that data from a later release still reads."""
    record: Record = _decoder(typing.cast("Any", kind))(data, where)
    return record


def prepare_decoders(*kinds: Any) -> None:
    """Building a decoder takes longer than using it."""
    for kind in kinds:
        _decoder(kind)


def read_facts(data: object) -> NodeFacts:
    """The ``rackwise_*`` keys of a host's facts. Having none is an error: it is not the same as having no hardware."""
    facts = as_mapping(data, "facts")
    where = _hostname(facts)
    subjects = {
        subject: _decoder(kind)(facts[FACT_PREFIX + subject], f"{where}{FACT_PREFIX}{subject}")
        for subject, kind in field_types(NodeFacts).items()
        if FACT_PREFIX + subject in facts
    }
    if not subjects:
        raise RackwiseError(f"there are no {FACT_PREFIX}* facts; run rackwise.fleet.node_facts first")
    return without_display_cards(NodeFacts(**subjects))


def _hostname(facts: Any) -> str:
    """To start a message with, since one task may read many hosts' facts."""
    for key in (f"{FACT_PREFIX}cpu", "machine", "hostname"):
        facts = facts.get(key) if isinstance(facts, Mapping) else None
    return f"{facts}: " if isinstance(facts, str) else ""


@functools.cache
def field_types(record: type) -> dict[str, Any]:
    return typing.get_type_hints(record)


def without_none(kind: Any) -> Any:
    if typing.get_origin(kind) not in (typing.Union, UnionType):
        return kind
    return next(option for option in typing.get_args(kind) if option is not NoneType)


@functools.cache
def _decoder(kind: Any) -> Decoder:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if without_none(kind) is not kind:
        known = _decoder(without_none(kind))
        return lambda data, where: None if data is None else known(data, where)
    if origin is Literal:
        return lambda data, where: (
            data if type(data) is str and data in arguments else as_choice(data, where, arguments)
        )
    if origin is tuple:
        return _tuple_decoder(arguments[0])
    if origin is dict:
        return _dict_decoder(arguments[1])
    if isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, tuple)):
        return _record_decoder(kind)
    return {str: as_text, datetime: as_time}.get(kind) or functools.partial(_number, kind)


def _ready_types(kind: Any) -> frozenset[type]:
    """Values of exactly these types need no decoding. Most are such, and are spared a call."""
    known = without_none(kind)
    types: list[type] = [known] if known in (str, int, bool) else []
    return frozenset(types if known is kind else [*types, NoneType])


def _usual(kind: Any) -> frozenset[object]:
    """Nor do the words of a literal, and an empty list."""
    origin = typing.get_origin(known := without_none(kind))
    return frozenset(typing.get_args(known) if origin is Literal else [()] if origin is tuple else [])


def _tuple_decoder(kind: Any) -> Decoder:
    item, ready = _decoder(kind), _ready_types(kind)

    def decode_tuple(data: object, where: str) -> object:
        if type(data) is list and ready.issuperset(map(type, data)):
            return tuple(data)
        return tuple(item(each, f"{where}[{index}]") for index, each in enumerate(as_list(data, where)))

    return decode_tuple


def _dict_decoder(kind: Any) -> Decoder:
    item, ready = _decoder(kind), _ready_types(kind)
    return lambda data, where: {
        key if type(key) is str else as_text(key, where): each if type(each) in ready else item(each, f"{where}.{key}")
        for key, each in as_mapping(data, where).items()
    }


def _record_decoder(record: type) -> Decoder:
    fields = [(name, _decoder(kind), _ready_types(kind), _usual(kind)) for name, kind in field_types(record).items()]
    required = {name for name, each in inspect.signature(record).parameters.items() if each.default is each.empty}

    def decode_record(data: object, where: str) -> object:
        given, values = data if type(data) is dict else as_mapping(data, where), {}
        for name, read, ready, usual in fields:
            if name in given:
                kind = type(value := given[name])
                if kind in ready or (kind is str and value in usual):
                    values[name] = value
                else:
                    values[name] = () if kind is list and not value and () in usual else read(value, f"{where}.{name}")
        if not required <= values.keys():
            raise RackwiseError(f"{where}.{min(required - values.keys())} is missing")
        return record(**values)

    return decode_record


def _number(kind: type, data: object, where: str) -> object:
    is_its_kind = isinstance(data, bool) == (kind is bool) and (kind is float or isinstance(data, kind))
    if is_its_kind and isinstance(data, (int, float)) and abs(data) < 1e30:  # which NaN is not
        return int(data) if kind is float and isinstance(data, int) else kind(data)
    raise refuse(data, where, {bool: "true or false", int: "a whole number", float: "a number"}[kind])
