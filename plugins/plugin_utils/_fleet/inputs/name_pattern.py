"""Names that are read off host names, such as ``rack11`` from ``srv1104``."""

from __future__ import annotations

import re
from typing import NamedTuple

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_text, refuse

# A group in a format: ${1}, ${name}, $1 or \1.
_REFERENCE = re.compile(r"\$\{(\w{1,64})\}|[$\\]([0-9]{1,9})", re.ASCII)


class NamePattern(NamedTuple):
    pattern: re.Pattern[str]
    template: str

    def __str__(self) -> str:
        return f"{self.pattern.pattern} {self.template}"

    def name_for(self, host: str) -> str | None:
        match = self.pattern.search(host)
        if match is None:
            return None
        return _REFERENCE.sub(lambda reference: match[_group(reference)] or "", self.template) or None

    def is_filled_by(self, host: str) -> bool:
        """Whether the name matches, with text in every group that the format uses."""
        match = self.pattern.search(host)
        return match is not None and all(match[_group(reference)] for reference in _REFERENCE.finditer(self.template))


def read_name_pattern(pattern: object, template: object, pattern_where: str, template_where: str) -> NamePattern:
    """Without a format, the name is the pattern's first group, or else all that it matches."""
    if pattern is None:
        raise RackwiseError(f"{pattern_where} must be set, to name blocks by pattern")
    try:
        compiled = re.compile(as_text(pattern, pattern_where))
    except (re.error, OverflowError, RecursionError) as error:
        raise refuse(pattern, pattern_where, f"a regular expression ({error})") from None
    if template is None:
        return NamePattern(compiled, "${1}" if compiled.groups else "${0}")
    text = as_text(template, template_where)
    for reference in _REFERENCE.finditer(text):
        if _group(reference) not in (*range(compiled.groups + 1), *compiled.groupindex):
            raise RackwiseError(f"{template_where}: {reference[0]} is not a group of {pattern_where}")
    if "$" in _REFERENCE.sub("", text):
        raise refuse(text, template_where, "groups written as ${1} or ${name}")
    return NamePattern(compiled, text)


def _group(reference: re.Match[str]) -> int | str:
    group = reference[1] or reference[2]
    return int(group) if group.isdigit() else group
