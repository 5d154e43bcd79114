"""The words in a test's command, such as ``{address}``, that stand for where it runs."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping

from .....module_utils._node.base.errors import RackwiseError

_PLACEHOLDER = re.compile(r"(?<![$%])\{([A-Za-z][A-Za-z_-]*)\}")  # not a shell's ${name}, nor curl's %{name}


def placeholders_in(words: Iterable[str]) -> list[str]:
    return [name for word in words for name in _PLACEHOLDER.findall(word)]


def check_placeholders(words: Iterable[str], where: str, known: Collection[str], allowed: Collection[str]) -> None:
    for name in placeholders_in(words):
        if name not in known:
            raise RackwiseError(
                f"{where}: unknown placeholder {{{name}}}; the placeholders are {', '.join(known)}."
                " Braces with a space inside are left as they are"
            )
        if name not in allowed:
            raise RackwiseError(f"{where}: {{{name}}} has a value only in a test with a server")


def fill(words: Iterable[str], values: Mapping[str, object], where: str) -> list[str]:
    def value_of(match: re.Match[str]) -> str:
        if values[match[1]] is None:
            raise RackwiseError(f"{where}: {match[0]} is not known for this host")
        return str(values[match[1]])

    return [_PLACEHOLDER.sub(value_of, word) for word in words]
