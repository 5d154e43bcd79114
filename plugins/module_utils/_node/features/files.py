"""Files in Node Feature Discovery's features.d folder."""

from __future__ import annotations

import os
import re
import stat
import time
from typing import Iterable, Mapping, Sequence

from ..base.atomic import Change, apply_change, make_folder, read_text
from ..base.errors import RackwiseError
from ..labels.syntax import Labels, is_valid_key, is_valid_value
from .expiring import DatedLabels, expiring_text, held_labels

# For each file, how the keys start that a failed probe may have lost.
UncertainPrefixes = Mapping[str, Sequence[str]]

DEFAULT_FOLDER = "/etc/kubernetes/node-feature-discovery/features.d"
NODE_FILE = "00-rackwise-node"
SITE_FILE = "rackwise-site"
TOPOLOGY_FILE = "rackwise-topology"
HEADER = "# Written by rackwise.fleet. Changes made here are lost.\n"
MAX_BYTES = 65536
MODE = 0o644
HOLD_SECONDS = 24 * 3600

_OPEN_NAMESPACES = re.compile(r"(.+\.)?(feature|profile)\.node\.kubernetes\.io")


def feature_text(name: str, labels: Labels, held: DatedLabels | None = None) -> str:
    if not isinstance(labels, dict):
        raise RackwiseError(f"{name}: expected a mapping of labels, got {labels!r}")
    for key, value in labels.items():
        if not (is_valid_key(key) and isinstance(value, str) and is_valid_value(value)):
            raise RackwiseError(f"{name}: {key!r} with the value {value!r} is not a Kubernetes label with a text value")
    text = HEADER + "".join(f"{key}={value}\n" for key, value in sorted(labels.items()))
    text += expiring_text(held or {}, enforced=False)
    if len(text) > MAX_BYTES:
        raise RackwiseError(f"{name} would be {len(text)} bytes, and NFD skips a whole file above {MAX_BYTES}")
    return text


def plan_features(folder: str, files: Mapping[str, Labels], uncertain: UncertainPrefixes | None = None) -> list[Change]:
    """What must change for the folder to hold these labels. A file without labels should not exist."""
    changes, now = [], int(time.time())
    for name, labels in files.items():
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]*", name):
            raise RackwiseError(f"{name!r} is not a name for a feature file")
        path = os.path.join(folder, name)
        before = read_text(path)
        lost = held_labels(before or "", now, tuple((uncertain or {}).get(name, ())), now + HOLD_SECONDS)
        held = {key: label for key, label in lost.items() if key not in labels}
        change = Change(path, before, feature_text(name, labels, held) if labels or held else None)
        if change.before != change.after or (change.after and os.lstat(path).st_mode != stat.S_IFREG | MODE):
            changes.append(change)
    return changes


def write_features(changes: Iterable[Change]) -> None:
    for change in changes:
        if change.after is not None:
            make_folder(os.path.dirname(change.path))
        apply_change(change, MODE)


def is_refused_by_nfd(key: str) -> bool:
    """Whether NFD, as it is set up by default, drops this label."""
    namespace = key.rpartition("/")[0]
    return f".{namespace}".endswith(".kubernetes.io") and not _OPEN_NAMESPACES.fullmatch(namespace)
