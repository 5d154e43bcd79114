"""How the features role and the labeler share one file.

The labeler has it once its service has started. While it is installed a hidden file, the claim, says that the role
wants the file back.
"""

from __future__ import annotations

import os
import time
from typing import Mapping

from ..._node.base.atomic import Change, read_text
from ..._node.features.expiring import live_labels
from ..._node.features.files import HEADER, NODE_FILE, UncertainPrefixes, feature_text, plan_features
from ..._node.labels.syntax import Labels
from ..install.receipts import read_receipt
from ..install.systemd import is_active

ROLE = "labeler"
_CLAIM_FILE = ".rackwise-features"
_CLAIM = f"# The features role takes {NODE_FILE} back when the labeler is removed.\n"


def plan_beside_labeler(folder: str, files: Mapping[str, Labels], uncertain: UncertainPrefixes) -> list[Change]:
    path = os.path.realpath(os.path.join(folder, NODE_FILE))
    receipt = read_receipt(ROLE) if NODE_FILE in files else None
    if receipt is None or path not in map(os.path.realpath, receipt.outputs):
        return plan_features(folder, files, uncertain)
    has_started = receipt.running is not None or any(map(is_active, receipt.started))
    ours = {name: labels for name, labels in files.items() if name != NODE_FILE or not has_started}
    return [*plan_features(folder, ours, uncertain), *_change(_claim_path(path), _CLAIM if files[NODE_FILE] else None)]


def plan_takeover(path: str) -> list[Change]:
    """Only the features role writes the header."""
    return _change(_claim_path(path), _CLAIM) if (read_text(path) or "").startswith(HEADER) else []


def plan_release(path: str) -> list[Change]:
    """Leave the file as the features role would write it, or else remove it."""
    is_claimed = os.path.exists(_claim_path(path))
    labels = live_labels(read_text(path) or "", time.time()) if is_claimed else {}
    text = feature_text(NODE_FILE, {key: label.value for key, label in labels.items()}) if labels else None
    return [*_change(path, text), *_change(_claim_path(path), None)]


def _claim_path(path: str) -> str:
    return os.path.join(os.path.dirname(path), _CLAIM_FILE)


def _change(path: str, text: str | None) -> list[Change]:
    before = read_text(path)
    return [] if before == text else [Change(path, before, text)]
