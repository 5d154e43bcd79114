"""A site's own labels: fixed values, and JMESPath rules over the facts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....module_utils._node.base.errors import RackwiseError, errors_at
from ....module_utils._node.base.values import as_mapping, as_name, as_text, refuse
from ....module_utils._node.labels.syntax import NAME_RULE, Labels, as_value, is_valid_value
from ....module_utils._node.model.facts.node import NodeFacts, plain_facts
from .label_keys import as_label_key
from .libraries import require
from .query_check import PURPOSE, check_query


class SiteLabel(NamedTuple):
    key: str
    where: str
    value: str | None = None
    query: str | None = None


def read_site_labels(data: object, where: str) -> tuple[SiteLabel, ...]:
    return tuple(
        _read_label(as_label_key(key, where), value, f"{where}[{key}]")
        for key, value in as_mapping(data, where).items()
    )


def site_labels(rules: Sequence[SiteLabel], facts: NodeFacts) -> Labels:
    """A rule whose answer is null, or has nothing valid in it, gives no label."""
    data = plain_facts(facts) if any(rule.query for rule in rules) else {}
    values = {rule.key: _evaluate(rule, data) if rule.query else rule.value for rule in rules}
    return {key: value for key, value in values.items() if value is not None}


def _read_label(key: str, value: object, where: str) -> SiteLabel:
    if isinstance(value, Mapping):
        if set(value) != {"query"}:
            raise refuse(value, where, "a value, or a mapping with the one key 'query'")
        query = as_text(value["query"], f"{where}.query")
        with errors_at(where):
            check_query(query)
        return SiteLabel(key, where, query=query)
    if value is None:
        return SiteLabel(key, where)
    if isinstance(value, bool):
        return SiteLabel(key, where, value=as_value(value))
    # YAML reads 550.120 as 550.12, so a float's text can't be recovered.
    if not isinstance(value, (str, int)):
        raise refuse(value, where, "text, a whole number or true or false (put a version in quotes)")
    text = as_text(value, where) if isinstance(value, str) else as_name(value, where)
    if not is_valid_value(text):
        raise refuse(text, where, f"a label value: {NAME_RULE}")
    return SiteLabel(key, where, value=text)


def _evaluate(rule: SiteLabel, data: Mapping[str, object]) -> str | None:
    jmespath = require("jmespath", PURPOSE)
    try:
        answer = jmespath.search(rule.query, data)
    except (jmespath.exceptions.JMESPathError, TypeError, ValueError, ArithmeticError) as error:
        if getattr(error, "actual_type", None) in ("null", "NoneType"):  # a function met a fact that is unknown
            return None
        raise RackwiseError(f"{rule.where}: {error}") from None
    if answer is not None and not isinstance(answer, (str, int, float)):
        raise refuse(answer, rule.where, "the query to give one value (try [0], length() or join())")
    return None if answer is None else as_value(answer) or None
