"""Places that are read off host names."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.declaring import PREFIX
from ...inputs.hostlist import abridge
from ...inputs.name_pattern import NamePattern, read_name_pattern
from ...inputs.variables import Variables
from ...model.placement import Placement
from ...model.source_answer import SourceAnswer
from .survey import Source, Survey

_PATTERN, _FORMATS = f"{PREFIX}host_pattern", f"{PREFIX}host_pattern_formats"
_TIERS = {"leaf": "tier0", "spine": "tier1", "core": "tier2"}
_FIELD = re.compile(r"rack|domain|sub_domain|tier[0-9]")
_FIELDS = "rack, domain, sub_domain, leaf, spine, core and tier0 to tier9"


def configure(variables: Variables) -> Source | None:
    pattern, formats = variables.host_pattern, variables.host_pattern_formats
    if pattern is None:
        if formats:
            raise RackwiseError(f"{_FORMATS} needs {_PATTERN}")
        return None
    groups = read_name_pattern(pattern, None, _PATTERN, _FORMATS).pattern.groupindex
    templates: dict[str, object] = {group: f"${{{group}}}" for group in groups if _field(group)}
    fields: dict[str, NamePattern] = {}
    for key, template in {**templates, **formats}.items():
        field = _field(str(key))
        if field is None:
            raise RackwiseError(f"{_FORMATS}: unknown key {key!r}; the keys are {_FIELDS}")
        if field in fields:
            raise RackwiseError(f"{_PATTERN}: {key} is given twice, under two of its names")
        fields[field] = read_name_pattern(pattern, template, _PATTERN, f"{_FORMATS}.{key}")
    if not fields:
        raise RackwiseError(f"{_PATTERN} gives nothing: name a group, as in (?P<rack>...), after one of {_FIELDS}")
    return partial(_find, fields)


def _field(name: str) -> str | None:
    field = _TIERS.get(name, re.sub(r"^tier[-_]", "tier", name))
    return field if _FIELD.fullmatch(field) else None


def _find(fields: Mapping[str, NamePattern], survey: Survey) -> SourceAnswer:
    places = {member.name: _place(member.name, fields) for member in survey.members}
    missed = [host for host, place in places.items() if not any(place)]
    return SourceAnswer(
        {host: place for host, place in places.items() if any(place)},
        notes=(f"{_PATTERN} gives no place to {abridge(missed)}.",) if missed else (),
    )


def _place(host: str, fields: Mapping[str, NamePattern]) -> Placement:
    names = {field: each.name_for(host) for field, each in fields.items() if each.is_filled_by(host)}
    fabric = tuple(name for field, name in sorted(names.items()) if field.startswith("tier") and name)
    return Placement(fabric, names.get("domain"), names.get("sub_domain"), names.get("rack"))
