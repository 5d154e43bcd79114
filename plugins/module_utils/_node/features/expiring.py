"""A features.d file whose labels expire. It is also the labeler's memory of them."""

from __future__ import annotations

import re
from datetime import datetime, timezone
from typing import Dict, NamedTuple

from ..base.parsing import attempt
from ..labels.syntax import is_valid_key, is_valid_value

_EXPIRY = "# +expiry-time="
# To NFD this is only a comment. It dates the labels of a failed probe in a file that must have no expiry.
_KEPT_UNTIL = "# kept-until="
_TIME = re.compile(r"([0-9-]{10}T[0-9:]{8})(?:\.[0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})")


class Dated(NamedTuple):
    value: str
    expiry: int | None  # in seconds since the epoch


DatedLabels = Dict[str, Dated]


def expiring_text(labels: DatedLabels, enforced: bool = True) -> str:
    """A time covers the labels after it, so labels without one must come first."""
    lines, covering = [], None
    for key, (value, expiry) in labels.items():
        if expiry is not None and expiry != covering:
            lines.append((_EXPIRY if enforced else _KEPT_UNTIL) + timestamp(expiry))
            covering = expiry
        lines.append(f"{key}={value}")
    return "".join(f"{line}\n" for line in lines)


def live_labels(text: str, now: float) -> DatedLabels:
    """The valid labels that have not expired. One whose time can't be read counts as expired."""
    labels = {}
    expiry: int | None = None
    for line in map(str.strip, text.splitlines()):
        key, equals, value = line.partition("=")
        if line.startswith((_EXPIRY, _KEPT_UNTIL)):
            expiry = attempt(_seconds, value) or 0
        elif equals and is_valid_key(key) and is_valid_value(value) and (expiry is None or expiry > now):
            labels[key] = Dated(value, expiry)
    return labels


def held_labels(text: str, now: float, prefixes: tuple[str, ...], latest: int) -> DatedLabels:
    """The live labels that a failed probe may have lost. Their time counts from the first miss."""
    live = {key: label for key, label in live_labels(text, now).items() if key.startswith(prefixes)}
    # A label that another writer left has no expiry yet, and a clock that was set back leaves one too late.
    return {key: Dated(old.value, min(old.expiry or latest, latest)) for key, old in live.items()}


def timestamp(seconds: int) -> str:
    """RFC 3339, with the local offset."""
    return datetime.fromtimestamp(seconds, timezone.utc).astimezone().isoformat()


def _seconds(text: str) -> int:
    match = _TIME.fullmatch(text)
    if match is None:
        raise ValueError(text)
    return int(datetime.fromisoformat(match[1] + match[2].replace("Z", "+00:00")).timestamp())
