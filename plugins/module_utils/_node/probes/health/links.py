"""The width of each active link, from sysfs, and its signal, from mlxlink."""

from __future__ import annotations

import json
import re
from typing import Sequence

from ...base.parsing import attempt, integer_in, matching, pairs, without_colour
from ...machine.host import Host
from ...machine.tools import ToolResult
from ...model.readings.fabric import FabricPort, Link, Signal
from ...model.verdict import Entity
from ..rdma import DEVICES

_STATE = re.compile(
    r"(?i)Active|Polling|Disabled?|Down|Physical LinkUp|Port PLL Down|Close port|Sleep|Rx disable"
    r"|(Signal|Receiver) detect|Sync peer|Negotiation|Training|SubFSM active"
)
# The first section as text, whole, and nothing else. Anything longer must have all that was asked for.
_STATE_ALONE = re.compile(r"\s*Operational Info\s*-+\r?\n(?:[^:\n]+:.*\n)*Auto Negotiation *:.*\n\s*")
_RAW_BER = "Raw Physical BER"
_EFFECTIVE_BER = "Effective Physical BER"
_NO_INFORMATION = "1023"

_lanes = integer_in(r".*\(([0-9]+)X")
_error_rate = matching(r"(0|[0-9]+(?:\.[0-9]+)?[eE][-+]?[0-9]+|0\.[0-9]+)\Z")


def probe_links(host: Host, fabric: Sequence[FabricPort]) -> dict[Entity, Link]:
    links = {}
    is_installed = True
    for each in fabric:
        if not each.port.active:
            continue
        rate = host.line(f"{DEVICES}/{each.device.name}/ports/{each.port.number}/rate", quiet=True)
        width = attempt(_lanes, rate)
        links[each.entity] = Link(width)
        if is_installed and each.answers_mellanox_tools:
            result = host.run("mlxlink", "-d", each.device.name, "-m", "-c", "--json")
            is_installed = result.status != "absent"
            if result.status not in ("absent", "unknown"):
                links[each.entity] = _with_signal(width, result)
    return links


def _with_signal(width: int | None, result: ToolResult) -> Link:
    text = without_colour(result.stdout)
    fields = _fields(text) if result.status == "ok" else {}
    if not _STATE.fullmatch(fields.get("State", "")):
        return Link(width, problem=f"mlxlink {_problem(result)}")
    if _STATE_ALONE.fullmatch(text):
        return Link(width, Signal(fields["State"]))
    rates = {name: attempt(_error_rate, fields.get(name)) for name in (_RAW_BER, _EFFECTIVE_BER)}
    raw, effective = (None if rate is None else float(rate) for rate in rates.values())
    unread = [name for name, rate in rates.items() if rate is None]
    advice, opcode = fields.get("Recommendation"), fields.get("Status Opcode", "0")
    issue = None
    if advice in ("", "N/A") or opcode == _NO_INFORMATION or not opcode.isdigit():
        unread.append("Recommendation")
    elif advice and "No issue was observed" not in advice:
        issue = advice
    elif opcode != "0":
        issue = f"status opcode {opcode}"
    if advice is None and "Recommendation" not in unread:
        unread.append("Recommendation")
    signal = Signal(fields["State"], issue, None if opcode == "0" else opcode, raw, effective)
    return Link(width, signal, f"mlxlink gives no {' or '.join(unread)}" if unread else None)


def _fields(text: str) -> dict[str, str]:
    """The single values of every section, from either layout. There are none if the output is not whole."""
    if "{" not in text:
        fields = pairs(text, ":")
        return fields if text.endswith("\n") and "Auto Negotiation" in fields else {}
    try:
        reply = json.loads(text[text.index("{") :])
        sections = reply["result"]["output"] if reply["status"]["code"] == 0 else {}
        return {
            name: str(value).strip()
            for section in sections.values()
            if isinstance(section, dict)
            for name, value in section.items()
        }
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return {}


def _problem(result: ToolResult) -> str:
    """Asked for JSON, the tool puts its complaint there too."""
    complaint = re.search(r'"message"\s*:\s*"(?!success")([^"]{1,200})', result.stdout)
    return f"failed ({complaint.group(1)!r})" if complaint else result.problem()
