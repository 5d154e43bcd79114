"""The versions that an order allows: texts, or bounds such as ``>=580.95``."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import zip_longest

from ...base.values import as_list, as_name, refuse
from ...model.verdict import Status

# For each operator, the results of ``_compare`` that meet it.
_OPERATORS = {">=": (0, 1), "<=": (-1, 0), "==": (0,), "!=": (-1, 1), ">": (1,), "<": (-1,)}
_BOUND = re.compile(r"(>=|<=|==|!=|>|<) *([^<>=!~^*,]*[0-9][^<>=!^*,]*(?<!\.x))")
# Meant as a bound, a pattern or a list. Taken for a version, it would be a fault on every node.
_NOT_A_VERSION = re.compile(r"^[!~^]|[<>=*\u2264\u2265]|^[0-9.]+(\.x|\+| *, *[0-9][0-9., ]*| +(-|or|and|to) .*)$")
_HEXADECIMAL = re.compile(r"[0-9a-f]{1,8}(\.[0-9a-f]{1,8})+")
_BEFORE_RELEASE = ("dev", "alpha", "beta", "pre", "rc")


@dataclass(frozen=True)
class Versions:
    """Any one of the choices will do. A choice is a version, or bounds that commas join and that must all hold."""

    choices: tuple[str, ...]
    is_hexadecimal: bool = False

    def __str__(self) -> str:
        return " or ".join(self.choices)

    def judge(self, found: str) -> Status:
        """Unknown where a bound decides, and the two are not numbered alike."""
        answers = [self._meets(found, choice) for choice in self.choices]
        return "pass" if True in answers else "unknown" if None in answers else "fault"

    def _meets(self, found: str, choice: str) -> bool | None:
        answers = []
        for operator, version in _bounds(choice) or [("==", choice)]:
            order = _compare(found, version, self.is_hexadecimal)
            if order is None:
                answers.append({"==": False, "!=": True}.get(operator))
            else:
                answers.append(order in _OPERATORS[operator])
        return False if False in answers else None if None in answers else True


def as_versions(value: object, where: str, *, is_hexadecimal: bool = False) -> Versions:
    given = as_list(value, where) if isinstance(value, (list, tuple)) else [value]
    if not given:
        raise refuse(value, where, "at least one version")
    return Versions(tuple(_as_choice(each, where) for each in given), is_hexadecimal)


def _as_choice(value: object, where: str) -> str:
    if not isinstance(value, str):
        raise refuse(value, where, "a version in quotes (without them, YAML reads 2.10 as 2.1, and 0701 as 449)")
    choice = as_name(value, where)
    if _NOT_A_VERSION.search(choice) and not _bounds(choice):
        raise refuse(value, where, "a version, a list of them, or a bound such as '>=580.95' or '>=580,<590'")
    return choice


def _bounds(choice: str) -> list[tuple[str, str]]:
    """Empty for anything but bounds."""
    matches = [_BOUND.fullmatch(part.strip()) for part in choice.split(",")]
    return [(match[1], match[2]) for match in matches if match] if all(matches) else []


def _compare(found: str, wanted: str, is_hexadecimal: bool) -> int | None:
    """-1, 0 or 1. None for two schemes, such as U46 and A42, of which neither is the later."""
    texts = [re.sub(r"^v(?=[0-9])", "", text.strip().lower()) for text in (found, wanted)]
    in_hexadecimal = is_hexadecimal and all(map(_HEXADECIMAL.fullmatch, texts))
    ours, theirs = (_parts(text, in_hexadecimal) for text in texts)
    if not (ours and theirs):
        return 0 if texts[0] == texts[1] else None
    for index, (our, their) in enumerate(zip_longest(ours, theirs, fillvalue=0)):
        if our != their:
            if index == 0 and str in (type(our), type(their)):
                return None
            return 1 if _rank(our) > _rank(their) else -1
    return 0


def _parts(text: str, in_hexadecimal: bool) -> list[int | str]:
    if in_hexadecimal:
        return [int(part, 16) for part in text.split(".")]
    return [int(number) if number else word for number, word in re.findall(r"([0-9]{1,64})|([^\W0-9_]+)", text)]


def _rank(part: int | str) -> tuple[int, int, str]:
    """1.4rc1 comes before 1.4, which is 1.4.0. Then come 1.4a, as firmware is lettered, and 1.4.1."""
    if isinstance(part, int):
        return part, 0, ""
    return (-1, _BEFORE_RELEASE.index(part), "") if part in _BEFORE_RELEASE else (0, 1, part)
