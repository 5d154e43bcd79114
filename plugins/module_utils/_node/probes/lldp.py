"""The neighbours that lldpd has heard."""

from __future__ import annotations

import contextlib
import json
from dataclasses import dataclass

from ..base.tool_status import ToolStatus
from ..machine.host import Host
from ..model.lldp_formats import Neighbour, from_json, from_key_value

JSON_QUERY = ("lldpctl", "-f", "json0")
KEY_VALUE_QUERY = ("lldpctl", "-f", "keyvalue")


@dataclass(frozen=True)
class LldpAnswer:
    status: ToolStatus
    neighbours: tuple[Neighbour, ...] | None = None
    problem: str | None = None


def probe_lldp(host: Host) -> LldpAnswer:
    result = host.run(*JSON_QUERY)
    if result.status == "ok":
        with contextlib.suppress(ValueError, RecursionError):
            return LldpAnswer("ok", tuple(from_json(json.loads(result.stdout))))
        # Old releases lack json0, and some print invalid JSON for a name with a quotation mark.
        second = host.run(*KEY_VALUE_QUERY)
        if second.status == "ok":
            with contextlib.suppress(ValueError):
                return LldpAnswer("ok", tuple(from_key_value(second.stdout)))
    return LldpAnswer(result.status_without_answer(), problem=f"lldpctl {result.problem()}")
