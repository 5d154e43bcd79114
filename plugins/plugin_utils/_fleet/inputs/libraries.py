"""Libraries that the control node needs, loaded when first used so that a missing one gets a useful message."""

from __future__ import annotations

import functools
import importlib
import sys
from types import ModuleType

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.labels.targets import Target, TargetTable


def require(module: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        remedy = f"{sys.executable} -m pip install {package}"
        raise RackwiseError(f"{purpose} needs the Python package {package} on the control node: {remedy}") from None


def target_table(purpose: str = "the archspec label set") -> TargetTable:
    cpu = require("archspec.cpu", purpose)
    if not hasattr(cpu.TARGETS["aarch64"], "cpu_part"):
        raise RackwiseError(
            f"{purpose} needs archspec 0.2.5 or later on the control node: {sys.executable} -m pip install -U archspec"
        )
    return _table_of(cpu)


@functools.cache
def _table_of(cpu: ModuleType) -> TargetTable:
    targets = [
        Target(
            name=target.name,
            vendor=target.vendor,
            ancestors=[ancestor.name for ancestor in target.ancestors],
            features=sorted(target.features - {"sse3"}),  # implied by ssse3; Linux does not list it
            generation=target.generation,
            cpu_part=target.cpu_part,
        )
        for target in cpu.TARGETS.values()
    ]
    return TargetTable(targets, cpu.schema.TARGETS_JSON["conversions"]["arm_vendors"])
