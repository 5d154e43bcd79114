"""Turns YAML text into nodes, within limits. Nothing is constructed, so every scalar stays text."""

from __future__ import annotations

from typing import Any

import yaml

from ....module_utils._node.base.bounded import MAX_DEPTH, too_deep
from ....module_utils._node.base.errors import RackwiseError

MAX_CHARACTERS = 8 * 2**20  # with every alias written out


def compose(text: str, where: str, *, for_slurm: bool = False) -> yaml.Node | None:
    """None for a text without a document."""
    if len(text) > MAX_CHARACTERS:
        raise _too_long(where)
    try:
        return _Composer(text, where, for_slurm).get_single_node()
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line, start = (mark.line + 1, max(mark.index - mark.column, mark.index - 60)) if mark else (1, 0)
        shown = text[start : start + 80].partition("\n")[0].strip(" \r")
        raise RackwiseError(f"{where}, line {line}: not YAML: {error.problem}, in {shown!r}") from None
    except (yaml.YAMLError, ValueError, OverflowError) as error:  # the last two come from bad escapes
        raise RackwiseError(f"{where}: not usable YAML: {error}") from None


def _too_long(where: str) -> RackwiseError:
    return RackwiseError(f"{where}: more than {MAX_CHARACTERS:,} characters, with every alias written out")


class _Composer(yaml.BaseLoader):
    """Counts what aliases stand for: a few lines of them can stand for billions of values."""

    def __init__(self, text: str, where: str, for_slurm: bool) -> None:
        super().__init__(text)
        self._where, self._for_slurm = where, for_slurm
        self._depth, self._length = 0, len(text)
        self._lengths: dict[str, int] = {}  # by anchor

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        event: Any = self.peek_event()  # type: ignore[no-untyped-call]
        where, before = f"{self._where}, line {event.start_mark.line + 1}", self._length
        if self._depth >= MAX_DEPTH and isinstance(event, yaml.CollectionStartEvent):
            raise too_deep(where)
        self._depth += 1
        node = super().compose_node(parent, index)
        self._depth -= 1
        if isinstance(event, yaml.AliasEvent):
            self._count_alias(event.anchor, where)
        elif event.anchor:
            self._lengths[event.anchor] = node.end_mark.index - node.start_mark.index + self._length - before
        return node

    def _count_alias(self, anchor: Any, where: str) -> None:
        if self._for_slurm:
            raise RackwiseError(f"{where}: Slurm does not read YAML aliases")
        if anchor not in self._lengths:
            raise RackwiseError(f"{where}: the alias *{anchor} is within what it stands for, which makes a circle")
        self._length += self._lengths[anchor]
        if self._length > MAX_CHARACTERS:
            raise _too_long(where)
