"""The labels of rbln-npu-feature-discovery."""

from __future__ import annotations

import re

from ..base.ordering import most_common
from ..model.facts.device import Driver
from ..model.facts.node import NodeFacts
from .options import LabelOptions
from .syntax import Proposals, under, version_parts

PREFIX = "rebellions.ai/"


def propose(facts: NodeFacts, options: LabelOptions) -> Proposals:
    if facts.npu is None:
        return {}
    npus = [npu for npu in facts.npu.devices if npu.vendor == "rebellions"]
    if not npus:
        return {f"{PREFIX}npu.present": None if facts.npu.on_bus is None else False}
    # The vendor counts virtual functions in place of the function that they came from.
    counted = [npu for npu in npus if not npu.enabled_vfs]
    product = most_common(npu.product for npu in counted or npus)
    family = next(npu.family for npu in npus if npu.product == product)
    full, *suffixes = re.split(r"[-+~]", facts.npu.drivers.get("rebellions", Driver()).version or "")
    proposals: Proposals = {
        "npu.present": True,
        "npu.count": sum(max(1, len(npu.names)) for npu in counted),
        "npu.family": family if options.rbln_family else None,
        "npu.product": product,
        "driver-version.full": full,
        **version_parts("driver-version.", full, ("major", "minor", "patch")),
        "driver-version.revision": suffixes[0] if suffixes else None,
    }
    return under(PREFIX, proposals)
