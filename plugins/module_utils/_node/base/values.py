"""Checks on values that users type. Each returns plain data, or raises an error that starts with ``where``."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from .errors import RackwiseError

MAX_NAME = 1024
MAX_DIGITS = 18

_WHOLE = re.compile(rf"([0-9]{{1,{MAX_DIGITS}}})(?:\.0+)?")  # a division in Jinja gives 8.0
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def refuse(value: object, where: str, expected: str) -> RackwiseError:
    return RackwiseError(f"{where}: expected {expected}, got {shown(value)}")


def shown(value: object) -> str:
    """The start of its ``repr``. The whole may be billions of characters long, if YAML's aliases made it."""
    text = "".join(islice(_pieces(value), 81))
    return text if len(text) <= 80 else text[:77] + "..."


def _pieces(value: object) -> Iterator[str]:
    if isinstance(value, (dict, list)):
        yield "{" if isinstance(value, dict) else "["
        for index, item in enumerate(value):
            if index:
                yield ", "
            yield from _pieces(item)
            if isinstance(value, dict):
                yield ": "
                yield from _pieces(value[item])
        yield "}" if isinstance(value, dict) else "]"
    else:
        yield "a huge number" if _is_huge(value) else repr(value)


def _is_huge(value: object) -> bool:
    """Python refuses to print some thousands of digits."""
    return isinstance(value, int) and value.bit_length() > 256


def spelling(value: object) -> str:
    """A single value as it was typed. A list or a mapping has none."""
    return "" if isinstance(value, (dict, list)) or _is_huge(value) else str(value)


def as_mapping(value: object, where: str) -> Mapping[Any, object]:
    if not isinstance(value, (dict, Mapping)):  # the test for dict is much the quicker
        raise refuse(value, where, "a mapping")
    return value


def as_list(value: object, where: str) -> Sequence[object]:
    if isinstance(value, (str, bytes)) or not isinstance(value, (list, Sequence)):
        raise refuse(value, where, "a list")
    return value


def as_items(value: object, where: str) -> Sequence[object]:
    """A list, or its command-line form: one value, or several joined by commas."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",") if item.strip()]
    return [value] if isinstance(value, int) else as_list(value, where)


def as_text(value: object, where: str) -> str:
    if not isinstance(value, str):
        raise refuse(value, where, "text")
    # Joining makes a plain string of the subclasses that Ansible passes, which serialisers may not know.
    return value if type(value) is str else "".join(value)


def as_line(value: object, where: str) -> str:
    """Text that is not blank, on one line. YAML reads ``12`` as a number, so whole numbers count."""
    if isinstance(value, int) and not isinstance(value, bool) and not _is_huge(value):
        return str(int(value))
    if not isinstance(value, str) or not value.strip():
        raise refuse(value, where, "a name (quote it, if YAML takes it for something else)")
    if not value.isprintable():
        odd = next(character for character in value if not character.isprintable())
        raise refuse(value, where, f"a name without the invisible character U+{ord(odd):04X}")
    return as_text(value, where).strip()


def as_name(value: object, where: str) -> str:
    name = as_line(value, where)
    if len(name) > MAX_NAME:
        raise refuse(value, where, f"a name of at most {MAX_NAME:,} characters")
    return name


def as_names(value: object, where: str) -> tuple[str, ...]:
    return tuple(as_name(name, where) for name in as_items(value, where))


def as_path(value: object, where: str) -> str:
    if not isinstance(value, str) or not value.strip() or not value.isprintable():
        raise refuse(value, where, "a path")
    return as_text(value, where)


def as_remote_path(value: object, where: str) -> str:
    """A module's working folder is not one that a user would expect."""
    path = as_path(value, where)
    if not path.startswith(("/", "~")):
        raise refuse(value, where, "an absolute path")
    return path


def as_pattern(value: object, where: str) -> str:
    """An inventory pattern, or a list of them."""
    return ",".join(as_line(part, where) for part in ([value] if isinstance(value, str) else as_list(value, where)))


def as_labels(value: object, where: str) -> dict[str, str]:
    """Labels that someone else set. Blank ones say nothing, and are left out."""
    labels = {key: each for key, each in as_mapping(value, where).items() if each is not None and not _is_blank(each)}
    return {as_text(key, where): as_name(each, f"{where}[{key}]") for key, each in labels.items()}


def _is_blank(value: object) -> bool:
    return isinstance(value, str) and not value.strip()


def as_choice(value: object, where: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise refuse(value, where, f"one of {', '.join(choices)}")
    return as_text(value, where)


def as_bool(value: object, where: str) -> bool:
    word = spelling(value).lower()
    if word not in _BOOLEANS:
        raise refuse(value, where, "true or false")
    return _BOOLEANS[word]


def as_int(value: object, where: str, least: int = 0, most: int | None = None) -> int:
    whole = _WHOLE.fullmatch(spelling(value))
    number = int(whole[1]) if whole else -1
    if number < least or (most is not None and number > most):
        limits = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise refuse(value, where, f"a whole number {limits}")
    return number


def as_number(value: object, where: str) -> float:
    """Zero or more. YAML reads ``1e-7`` as text, so text counts."""
    if not re.fullmatch(r"[0-9]{1,18}(\.[0-9]{0,30})?([eE][-+]?[0-9]{1,2})?", spelling(value)):
        raise refuse(value, where, "a number of at least 0")
    return float(str(value))


def as_batches(value: object, where: str) -> None:
    """What Ansible's ``serial`` takes."""
    for size in value if isinstance(value, list) else [value]:
        if not re.fullmatch(r"[0-9]{1,9}%?", spelling(size)):
            raise refuse(value, where, "a number of hosts, a percentage, or a list of those")
