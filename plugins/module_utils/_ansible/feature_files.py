"""What the module ``feature_files`` does."""

from __future__ import annotations

from .._manage.labeler.handover import plan_beside_labeler
from .._node.features.files import DEFAULT_FOLDER, write_features
from .work import Given, Outcome, Work

_OPTIONS: dict[str, dict[str, object]] = {
    "path": {"type": "path", "default": DEFAULT_FOLDER},
    "files": {"type": "dict", "required": True},
    "in_doubt": {"type": "dict", "default": {}},
}


def _write(given: Given, check_mode: bool) -> Outcome:
    changes = plan_beside_labeler(given["path"], given["files"], given["in_doubt"])
    if not check_mode:
        write_features(changes)
    return {
        "changed": bool(changes),
        "changed_files": [change.path for change in changes],
        "diff": [change.as_diff() for change in changes],
    }


WORK = Work(_OPTIONS, _write)
