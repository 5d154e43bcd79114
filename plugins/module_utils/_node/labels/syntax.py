"""What Kubernetes accepts as a label, and how any text is made to fit."""

from __future__ import annotations

import re
import zlib
from typing import Dict, Mapping, Union

from ..base.values import spelling

Labels = Dict[str, str]
# What a set proposes. None stands for unknown, and gives no label.
Proposals = Dict[str, Union[str, int, float, None]]


class _Empty(str):
    """A value that is meant to be empty, unlike text that merely is."""


EMPTY = _Empty()

MAX_NAME_LENGTH = 63
MAX_PREFIX_LENGTH = 253

_NAME = re.compile(r"[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?")
DNS_NAME = re.compile(r"[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*")
NAME_RULE = "at most 63 letters, digits, '-', '_' and '.', starting and ending with a letter or digit"


def is_valid_value(value: str) -> bool:
    return value == "" or (len(value) <= MAX_NAME_LENGTH and _NAME.fullmatch(value) is not None)


def is_valid_key(key: str) -> bool:
    prefix, slash, name = key.rpartition("/")
    if slash and not (len(prefix) <= MAX_PREFIX_LENGTH and DNS_NAME.fullmatch(prefix)):
        return False
    return name != "" and is_valid_value(name)


def sanitise(text: str) -> str:
    """GPU Feature Discovery's rule, drop what is not allowed and join the words, made valid at both ends."""
    return "-".join(re.sub(r"[^A-Za-z0-9._\s-]", "", text).split()).strip("._-")


def fit(text: str) -> str:
    """A valid name or value. Long text is cut and ends in a checksum, so that different texts stay different."""
    name = sanitise(text)
    if len(name) <= MAX_NAME_LENGTH:
        return name
    checksum = f"-{zlib.crc32(name.encode()):08x}"
    return name[: MAX_NAME_LENGTH - len(checksum)] + checksum


def as_value(value: str | int | float) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    return fit(spelling(int(value) if isinstance(value, float) and value.is_integer() else value))


def valid_labels(proposals: Mapping[str, str | int | float | None]) -> Labels:
    """Hardware names reach keys as well as values. A label with nothing valid left is dropped, alone."""
    labels = {}
    for key, proposed in proposals.items():
        prefix, _slash, name = key.partition("/")
        value = "" if proposed is None else as_value(proposed)
        if value or proposed is EMPTY:
            labels[f"{prefix}/{fit(name)}"] = value
    return labels


def under(prefix: str, proposals: Proposals) -> Proposals:
    return {prefix + name: value for name, value in proposals.items()}


def version_parts(prefix: str, version: str | None, names: tuple[str, ...]) -> Proposals:
    """A version's dot-separated parts, as text: ``08`` stays ``08``, and a part that is absent has no label."""
    return {prefix + name: part for name, part in zip(names, (version or "").split("."))}
