"""The labels that travel with a fault, so that whoever receives it can tell which faults are neighbours."""

from __future__ import annotations

import contextlib
import os
from fnmatch import fnmatchcase
from typing import Iterable, Mapping

from ..base.atomic import read_text
from ..base.errors import RackwiseError
from ..base.parsing import pairs
from ..features.files import MAX_BYTES, TOPOLOGY_FILE
from ..labels.syntax import Labels, is_valid_key, is_valid_value

# The topology labels, and what NVSentinel's metadata augmentor copies by default.
DEFAULT_ALLOWED = (
    "network.topology.nvidia.com/*",
    "xclr.topology.nvidia.com/*",
    "*.topograph.run/*",
    "topology.kubernetes.io/zone",
    "topology.kubernetes.io/region",
    "node.kubernetes.io/instance-type",
    "nvidia.com/cuda.driver-version.*",
    "nvidia.com/cuda.runtime-version.*",
    "topology.k8s.aws/*",
    "oci.oraclecloud.com/host.*",
    "cloud.google.com/gce-topology-*",
)


def allowed_labels(labels: Mapping[str, str], patterns: Iterable[str]) -> Labels:
    return {key: value for pattern in patterns for key, value in labels.items() if fnmatchcase(key, pattern)}


def fault_labels(configured: Mapping[str, str], features_dir: str, patterns: Iterable[str]) -> Labels:
    """features.d wins over the config, since it can be newer."""
    files = _feature_files(features_dir)
    published = {key: value for labels in files.values() for key, value in labels.items()}
    labels = {**configured, **allowed_labels(published, patterns), **files.get(TOPOLOGY_FILE, {})}
    return dict(sorted(labels.items()))


def _feature_files(folder: str) -> dict[str, Labels]:
    """In NFD's order, in which later names win. A label that can't be read must not cost a verdict."""
    files = {}
    with contextlib.suppress(OSError):
        for name in sorted(os.listdir(folder)):
            path = os.path.join(folder, name)
            if not name.startswith(".") and os.path.isfile(path) and os.path.getsize(path) <= MAX_BYTES:
                with contextlib.suppress(RackwiseError):
                    found = pairs(read_text(path) or "", "=").items()
                    files[name] = {key: value for key, value in found if is_valid_key(key) and is_valid_value(value)}
    return files
