"""Asks Mellanox's tools about a PCI function. MFT and mstflint install the same tools under different names."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from ...machine.host import Host
from ...machine.tools import ToolResult
from ...model.readings.fabric import FabricPort
from ..pci import DEVICES as PCI_DEVICES

_KNOWN_NAME = re.compile(r"mlx5_[0-9]+")  # the tools can't look up a device that was renamed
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
        """Only a recording can lack an answer, so only there are the later wordings and the device's name tried."""
        name, is_own = port.device.name, address == port.device.address
        # Under Secure Boot the kernel bars direct access to the adapter, and leaves only fwctl.
        is_locked = "[none]" not in (self._host.line("sys/kernel/security/lockdown", quiet=True) or "[none]")
        doors = self._host.entries(f"{PCI_DEVICES}/{address}/fwctl") if is_locked else []
        target = f"/dev/fwctl/{doors[0]}" if doors else name if is_own and _KNOWN_NAME.fullmatch(name) else address
        targets = [each for each in (target, name if is_own else None) if each]
        for tool in self._names:
            if tool not in self._absent:
                results = (self._host.run(tool, "-d", each, *words) for each in targets for words in wordings)
                result = next((each for each in results if each.status != "unknown"), ToolResult("unknown"))
                if result.status == "absent":
                    self._absent.add(tool)
                elif result.status != "unknown":
                    return Answer(tool, result, _is_refused(result, is_locked))
        return Answer(self._names[0], ToolResult("absent" if self._names[0] in self._absent else "unknown"))


def _is_refused(result: ToolResult, is_locked: bool) -> bool:
    said = result.stderr + result.stdout if result.status == "failed" else ""
    return bool(_TOO_OLD.search(said)) or (is_locked and "Failed to open" in said)


def functions_behind(host: Host, each: FabricPort) -> dict[str, str | None]:
    """The addresses of the functions whose cables carry a port, by bond member, or else under an empty name."""
    return {"": each.device.address} if each.answers_mellanox_tools else {}
