"""Asks Mellanox's tools about a PCI function. MFT and mstflint install the same tools under different names."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from ...base.parsing import attempt, pci_address
from ...machine.host import Host
from ...machine.tools import ToolResult
from ...model.readings.fabric import FabricPort
from ..netdevs import INTERFACES
from ..pci import DEVICES as PCI_DEVICES

_KNOWN_NAME = re.compile(r"mlx5_[0-9]+")  # the tools can't look up a device that was renamed
_NO_ACCESS = re.compile(r"Failed to (open|identify)|crspace read")
_TOO_OLD = re.compile(r"Device is not supported|failed to parse arguments|Unsupported device", re.IGNORECASE)


class Answer(NamedTuple):
    tool: str
    result: ToolResult
    is_refused: bool = False  # the tool can't work here, however well the adapter is

    @property
    def is_missing(self) -> bool:
        return self.result.status in ("absent", "unknown")

    def problem(self) -> str:
        """Asked for JSON, a tool puts its complaint there too."""
        complaint = re.search(r'"message"\s*:\s*"(?!success")([^"]{1,200})', self.result.stdout)
        return f"{self.tool} " + (f"failed ({complaint.group(1)!r})" if complaint else self.result.problem())


class MellanoxTool:
    def __init__(self, host: Host, *names: str) -> None:
        self._host = host
        self._names = names
        self._absent: set[str] = set()

    def ask(self, port: FabricPort, address: str | None, *wordings: Sequence[str]) -> Answer:
        """Only a recording can lack an answer, so only there are the later wordings and the second target tried."""
        name = port.device.name if address == port.device.address else None
        targets = [name, address] if name and _KNOWN_NAME.fullmatch(name) else [address, name]
        tool, result = self._run([("-d", each, *words) for each in targets if each for words in wordings])
        said = result.stderr + result.stdout if result.status == "failed" else ""
        if _NO_ACCESS.search(said) and self._is_locked_down():
            for door in self._host.entries(f"{PCI_DEVICES}/{address}/fwctl"):
                if (second := self._host.run(tool, "-d", f"/dev/fwctl/{door}", *wordings[0])).status == "ok":
                    return Answer(tool, second)
            return Answer(tool, result, is_refused=True)
        return Answer(tool, result, is_refused=bool(_TOO_OLD.search(said)))

    def _run(self, queries: Sequence[Sequence[str]]) -> tuple[str, ToolResult]:
        for tool in self._names:
            results = (self._host.run(tool, *query) for query in queries if tool not in self._absent)
            result = next((each for each in results if each.status != "unknown"), None)
            if result and result.status == "absent":
                self._absent.add(tool)
            elif result:
                return tool, result
        return self._names[0], ToolResult("absent" if self._names[0] in self._absent else "unknown")

    def _is_locked_down(self) -> bool:
        """Under Secure Boot the kernel bars direct access to an adapter, and leaves only fwctl."""
        return "[none]" not in (self._host.line("sys/kernel/security/lockdown", quiet=True) or "[none]")


def functions_behind(host: Host, each: FabricPort) -> dict[str, str | None]:
    """The functions to ask about a port, since the tools answer for one function's own cable.

    The keys name the members of a port that has several. One that is down is sysfs's to judge.
    """
    if not each.is_driven_by("mlx5") or each.device.kind not in ("physical", "bond"):
        return {}
    members = each.port.members
    found = {member.name: _function_of(host, member.name) for member in members if member.state != "down"}
    if len(members) > 1 and all(found.values()) and len(set(found.values())) == len(found):
        return found
    if each.port.number > 1:  # another function lends it to this device
        others = (_function_of(host, netdev.name) for netdev in each.port.netdevs)
        address = next((other for other in others if other and other != each.device.address), None)
        return {"": address} if address else {}
    is_first_down = bool(members) and members[0].state == "down"
    return {} if each.device.kind == "bond" or is_first_down else {"": each.device.address}


def _function_of(host: Host, interface: str) -> str | None:
    return attempt(pci_address, host.resolve(f"{INTERFACES}/{interface}/device").rpartition("/")[2])
