"""Checks a JMESPath query against the shape of the facts.

JMESPath answers null for a misspelt field, which would pass for hardware that is not there.
"""

from __future__ import annotations

import functools
import typing
from dataclasses import is_dataclass
from typing import Any

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.model.facts.node import FACT_PREFIX, NodeFacts
from .decode import field_types, without_none
from .libraries import require

PURPOSE = "a site label rule"

_LIST = tuple[Any, ...]
_PROJECTIONS = ("projection", "filter_projection", "value_projection")


@functools.cache
def check_query(query: str) -> None:
    jmespath = require("jmespath", PURPOSE)
    try:
        kind = _kind_of(jmespath.compile(query).parsed, NodeFacts)
    except (jmespath.exceptions.JMESPathError, RecursionError, ValueError) as error:
        raise RackwiseError(" ".join(str(error).rstrip(" ^").split())) from None
    if is_dataclass(kind) or typing.get_origin(kind) in (tuple, dict):
        raise RackwiseError("the query must give one value (try [0], length() or join())")


def _kind_of(node: Any, current: Any) -> Any:
    """The type of an expression's answer, or Any where that can't be told."""
    form, children = node["type"], node["children"]
    if form == "field":
        return _field(current, node["value"])
    if form in ("identity", "current", "slice"):
        return current
    if form == "index":
        return _item(current)
    if form in ("subexpression", "index_expression", "pipe"):
        return functools.reduce(lambda kind, child: _kind_of(child, kind), children, current)
    if form == "flatten":
        kind = _kind_of(children[0], current)
        return _item(kind) if typing.get_origin(_item(kind)) is tuple else kind
    if form in _PROJECTIONS:
        item = _item(_kind_of(children[0], current))
        answer, *_condition = (_kind_of(child, item) for child in children[1:])
        return tuple[answer, ...]  # type: ignore[valid-type]
    if form == "function_expression":
        known = require("jmespath.functions", PURPOSE).Functions.FUNCTION_TABLE
        if node["value"] not in known:
            raise RackwiseError(f"JMESPath has no function {node['value']}()")
    for child in children:
        _kind_of(child, Any if form == "expref" else current)
    return _LIST if form.startswith("multi_select") else Any


def _item(kind: Any) -> Any:
    position = {tuple: 0, dict: 1}.get(typing.get_origin(kind))
    return Any if position is None else without_none(typing.get_args(kind)[position])


def _field(kind: Any, name: str) -> Any:
    if kind is Any or typing.get_origin(kind) is dict:
        return _item(kind)
    known = field_types(kind) if isinstance(kind, type) and is_dataclass(kind) else {}
    if kind is NodeFacts:
        known = {FACT_PREFIX + subject: each for subject, each in known.items()}
    if name not in known:
        raise RackwiseError(f"there is no fact {name!r} here" + (f"; there are {', '.join(known)}" if known else ""))
    return without_none(known[name])
