"""Reads the output of ibnetdiscover: a stanza for each device or, with ``-p``, a line for each port."""

from __future__ import annotations

import re

from .....module_utils._node.base.errors import RackwiseError
from ...model.subnet import Adapter, Subnet, SwitchCable, guid_text

MAX_LINE = 1024  # a description has at most 64 characters

_HEX = "[0-9a-fA-F]{1,16}"
_DEVICE = re.compile(rf'(?:Switch|Ca|Hca|Rt)\s+[0-9]+\s+"([SHR])-({_HEX})"\s*(?:#[^"]*(?:"(.*)".*)?)?')
_STANZA_PORT = rf"\[([0-9]{{1,3}})\](?:\[ext [0-9]+\])?\s*(?:\(({_HEX})\))?"
_CABLE = re.compile(rf'{_STANZA_PORT}\s*"([SHR])-({_HEX})"{_STANZA_PORT}\s*(?:#.*)?')
_LISTED_PORT = rf"(SW|CA|RT)\s+[0-9]+\s+([0-9]{{1,3}})\s+0x({_HEX})\s"
_PLUGGED = re.compile(rf"{_LISTED_PORT}[^'-]*-\s+{_LISTED_PORT}\s*\(\s*'(.*?)'\s+-\s+'(.*)'\s*\)")
_UNPLUGGED = re.compile(rf"{_LISTED_PORT}[^'-]*'(.*)'")
_DATA = re.compile(r"\[[0-9]|(?:Switch|Ca|Hca|Rt|SW|CA|RT)\s+[0-9]")
_PREAMBLE = ("#", "vendid=", "devid=", "sysimgguid=", "switchguid=", "caguid=", "rtguid=")
_NOISE = re.compile(r"DR path |(?:Non-)?Chassis |Hostname: |ib(?:warn|error|netdiscover): |\S+\.c:[0-9]+")

_SWITCH, _ADAPTER = "S", "H"
_KINDS = {"SW": _SWITCH, "CA": _ADAPTER, "RT": "R"}

Device = tuple[str, int]  # its kind and its GUID


def parse_ibnetdiscover(text: str, where: str) -> Subnet:
    """Other text may come before and after the dump, as it does in a copy from a terminal, but not within it."""
    dump = _Dump()
    stray = None
    for number, raw in enumerate(text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        line = raw.strip()
        if not line or line.startswith(_PREAMBLE):
            continue
        had_data = bool(dump.descriptions)
        if len(line) <= MAX_LINE and dump.read(line, number):
            if stray and had_data:
                raise _unreadable(where, *stray)
            stray = None
        elif _DATA.match(line):
            raise _unreadable(where, number, line)
        elif stray is None and not _NOISE.match(line):
            stray = number, line
    if not dump.descriptions or dump.is_lone_switch():
        raise _unreadable(where, *stray) if stray else _empty(text, where)
    if missing := dump.first_missing():
        number, guid = missing
        raise RackwiseError(
            f"{where}, line {number}: the dump is cut short: this cable leads to {guid_text(guid)}, "
            "whose end of it is not listed"
        )
    return dump.subnet()


def _unreadable(where: str, number: int, line: str) -> RackwiseError:
    return RackwiseError(f"{where}, line {number}: cut short, or not the output of ibnetdiscover: {line[:100]!r}")


def _empty(text: str, where: str) -> RackwiseError:
    lines = text.lstrip("\ufeff").rstrip().splitlines()
    if not lines:
        return RackwiseError(f"{where} is empty, where the output of ibnetdiscover was expected")
    return RackwiseError(f"{where}, line {len(lines)}: the dump ends before any cable, at {lines[-1][:100]!r}")


class _Dump:
    def __init__(self) -> None:
        self.descriptions: dict[Device, str] = {}
        self._stanza: Device | None = None
        self._cables: set[SwitchCable] = set()
        self._plugs: dict[tuple[int, int], tuple[int, int | None, int, int]] = {}  # both GUIDs; a switch and its port
        self._peers: dict[Device, int] = {}  # in stanzas, with the first line that names each
        self._far_ends: dict[tuple[Device, int, int], int] = {}  # in port lists, likewise
        self._ends: set[tuple[Device, int, int]] = set()

    def read(self, line: str, number: int) -> bool:
        if self._stanza and (match := _CABLE.fullmatch(line)):
            port, port_guid, kind, guid, peer_port, peer_port_guid = match.groups()
            peer = kind, int(guid, 16)
            self._peers.setdefault(peer, number)
            self._connect(self._stanza, int(port), port_guid, peer, int(peer_port), has_node_guid=True)
            self._connect(peer, int(peer_port), peer_port_guid, self._stanza, int(port), has_node_guid=True)
        elif match := _DEVICE.fullmatch(line):
            self._stanza = match[1], int(match[2], 16)
            self.descriptions[self._stanza] = (match[3] or "").strip()
        elif match := _PLUGGED.fullmatch(line):
            self._read_plugged(match, number)
        elif match := _UNPLUGGED.fullmatch(line):
            self.descriptions[_KINDS[match[1]], int(match[3], 16)] = match[4].strip()
        return match is not None

    def is_lone_switch(self) -> bool:
        """A scan reaches a switch by a cable, so a stanza with none has lost its rest."""
        return self._stanza is not None and self._stanza[0] == _SWITCH and not self._peers

    def first_missing(self) -> tuple[int, int] | None:
        """The line and the far GUID of the first cable that has only one end."""
        missing = [(number, peer[1]) for peer, number in self._peers.items() if peer not in self.descriptions]
        missing += [(number, end[0][1]) for end, number in self._far_ends.items() if end not in self._ends]
        return min(missing, default=None)

    def subnet(self) -> Subnet:
        adapters = [
            Adapter(port_guid, port, node_guid, self.descriptions[_ADAPTER, guid], switch, switch_port)
            for (guid, port), (port_guid, node_guid, switch, switch_port) in self._plugs.items()
        ]
        switches = {guid: text for (kind, guid), text in self.descriptions.items() if kind == _SWITCH}
        links = {(cable.switch, cable.peer) for cable in self._cables if cable.switch != cable.peer}
        return Subnet(switches, links, adapters, self._cables)

    def _read_plugged(self, match: re.Match[str], number: int) -> None:
        kind, port, guid, peer_kind, peer_port, peer_guid, description, peer_description = match.groups()
        near, far = (_KINDS[kind], int(guid, 16)), (_KINDS[peer_kind], int(peer_guid, 16))
        self.descriptions[near], self.descriptions[far] = description.strip(), peer_description.strip()
        self._connect(near, int(port), guid, far, int(peer_port), has_node_guid=False)
        self._connect(far, int(peer_port), peer_guid, near, int(port), has_node_guid=False)
        if _ADAPTER in (near[0], far[0]):  # an excerpt may leave out the switches above
            self._ends.add((near, int(port), far[1]))
            self._far_ends.setdefault((far, int(peer_port), near[1]), number)

    def _connect(
        self, device: Device, port: int, port_guid: str | None, peer: Device, peer_port: int, has_node_guid: bool
    ) -> None:
        (kind, guid), (peer_kind, peer_guid) = device, peer
        if peer_kind != _SWITCH:
            return
        if kind == _SWITCH and (guid, port) < (peer_guid, peer_port):
            self._cables.add(SwitchCable(guid, port, peer_guid, peer_port))
        elif kind == _ADAPTER and (port_guid or (guid, port) not in self._plugs):
            own = int(port_guid, 16) if port_guid else guid
            self._plugs[guid, port] = own, guid if has_node_guid else None, peer_guid, peer_port
