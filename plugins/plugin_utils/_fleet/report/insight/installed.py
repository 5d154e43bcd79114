"""The parts that are in a host, counting accelerators that no longer show."""

from __future__ import annotations

import re

from .....module_utils._node.base.ordering import most_common
from ..host_view import HostView
from .hardware import Part

_PRESENCE_CHECKS = ("GpuCount", "GpuBus", "NpuCount", "NpuBus")
_UNNAMED = re.compile(r"[a-z0-9]+ [GN]PU")  # how a part is called when its driver gives no product


def installed_parts(host: HostView) -> list[Part]:
    """A fault can name an accelerator that the facts lack. One without a product is taken to be like its fellows."""
    parts = list(host.hardware.parts) if host.hardware else []
    addresses = {part.address for part in parts}
    for check in _PRESENCE_CHECKS:
        verdict = host.checks.get(check)
        for kind, address, *__, serial, uuid in verdict.entities if verdict and verdict.status == "fault" else ():
            if kind in ("gpu", "npu") and address and address not in addresses:
                addresses.add(address)
                parts.append(Part(kind, address, None, f"unknown {kind.upper()}", serial or uuid, on_bus=False))
    unnamed = {product for product in {part.product for part in parts} if _UNNAMED.fullmatch(product)}
    if not unnamed:
        return parts
    named = [part for part in parts if part.product not in unnamed]
    return [_like_its_fellows(part, named) if part.product in unnamed else part for part in parts]


def _like_its_fellows(part: Part, named: list[Part]) -> Part:
    fellows = (each.product for each in named if each.kind == part.kind and part.chip in (None, each.chip))
    return part._replace(product=most_common(fellows) or part.product)
