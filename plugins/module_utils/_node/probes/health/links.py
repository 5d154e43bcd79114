"""The width of each active link, from sysfs, and its signal, from mlxlink."""

from __future__ import annotations

import json
import re
from typing import Iterator, Sequence

from ...base.parsing import attempt, integer_in, matching, natural, pairs, without_colour
from ...machine.host import Host
from ...model.readings.fabric import FabricPort, Link, Signal
from ...model.verdict import Entity
from ..rdma import DEVICES
from .mellanox import Answer, MellanoxTool, functions_behind

_QUERY = ("-c", "--json")
_RECORDED_QUERY = ("-m", *_QUERY)  # in captures by release 0.1
_STATE = re.compile(
    r"(?i)Active|Polling|Disabled?|Down|Physical LinkUp|Port PLL Down|Close port|Sleep|Rx disable"
    r"|(Signal|Receiver) detect|Sync peer|Negotiation|Training|SubFSM active"
)
# The first section as text, whole, and nothing else. Anything longer must have all that was asked for.
_STATE_ALONE = re.compile(r"\s*Operational Info\s*-+\r?\n(?:[^:\n]+:.*\n)*Auto Negotiation *:.*\n\s*")
_RAW_BER = "Raw Physical BER"
_EFFECTIVE_BER = "Effective Physical BER"
_SYMBOL_BER = "Symbol BER"
_NOT_MEASURED = ("N/A", "0E-0")  # a field that the firmware left empty. No errors at all is 15E-255
_NO_DIAGNOSIS = ("68", "128", "1023")  # the firmware ran out of time, is still at it, or has nothing to say
_NO_ADVICE = re.compile(r"(?i)\Z|N/A\Z|Troubleshooting in pro|Info\w* not available")

_lanes = integer_in(r".*\(([0-9]+)X")
_error_rate = matching(r"(0|[0-9]+(?:\.[0-9]+)?[eE][-+]?[0-9]+|0\.[0-9]+)\Z")
_minutes = matching(r"([0-9]{1,12}(?:\.[0-9]+)?)\Z")


def probe_links(host: Host, fabric: Sequence[FabricPort]) -> dict[Entity, Link]:
    tool = MellanoxTool(host, "mlxlink", "mstlink")
    return {
        each.entity: Link(_width(host, each), tuple(_signals(host, tool, each))) for each in fabric if each.port.active
    }


def _width(host: Host, each: FabricPort) -> int | None:
    return attempt(_lanes, host.line(f"{DEVICES}/{each.device.name}/ports/{each.port.number}/rate", quiet=True))


def _signals(host: Host, tool: MellanoxTool, each: FabricPort) -> Iterator[Signal]:
    for member, address in functions_behind(host, each).items():
        answer = tool.ask(each, address, _QUERY, _RECORDED_QUERY)
        if not (answer.is_missing or answer.is_refused):
            yield _signal(answer)._replace(tool=answer.tool, member=member)


def _signal(answer: Answer) -> Signal:
    text = without_colour(answer.result.stdout)
    fields = _fields(text) if answer.result.status == "ok" else {}
    if not _STATE.fullmatch(fields.get("State", "")):
        return Signal(problem=answer.problem())
    if _STATE_ALONE.fullmatch(text):
        return Signal(fields["State"])
    has_symbol_rate = fields.get(_SYMBOL_BER, "N/A") not in _NOT_MEASURED
    rates = {name: _number(attempt(_error_rate, fields.get(name))) for name in (_RAW_BER, _EFFECTIVE_BER, _SYMBOL_BER)}
    unread = [name for name in (_RAW_BER, _SYMBOL_BER if has_symbol_rate else _EFFECTIVE_BER) if rates[name] is None]
    advice, opcode = fields.get("Recommendation"), fields.get("Status Opcode", "0")
    issue = None
    if opcode in _NO_DIAGNOSIS or not opcode.isdigit() or (advice is not None and _NO_ADVICE.match(advice)):
        unread.append("Recommendation")
    elif advice and "No issue was observed" not in advice:
        issue = advice
    elif opcode != "0":
        issue = f"status opcode {opcode}"
    if advice is None and "Recommendation" not in unread:
        unread.append("Recommendation")
    return Signal(
        fields["State"],
        issue,
        opcode=None if opcode == "0" else opcode,
        raw_ber=rates[_RAW_BER],
        effective_ber=None if _SYMBOL_BER in unread else rates[_EFFECTIVE_BER],
        symbol_ber=rates[_SYMBOL_BER] if has_symbol_rate else None,
        minutes=_number(attempt(_minutes, fields.get("Time Since Last Clear [Min]"))),
        downs=attempt(natural, fields.get("Link Down Counter")),
        problem=f"{answer.tool} gives no {' or '.join(unread)}" if unread else None,
    )


def _number(text: str | None) -> float | None:
    return None if text is None else float(text)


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
