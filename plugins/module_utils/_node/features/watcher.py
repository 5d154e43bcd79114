"""Gathers facts again and again: the kernel's afresh, and the slow tools' only when they may have changed."""

from __future__ import annotations

from typing import Iterator, Sequence

from ..machine.host import Host
from ..machine.tools import LiveTools, ToolResult
from ..model.facts.node import SUBJECTS, NodeFacts
from ..probes.gather import gather
from .settings import LabelerSettings

_MIG_CAPABILITIES = "proc/driver/nvidia/capabilities"
_MIG_DEPTH = 4  # gpu0/mig/gi1/ci0


class Watcher:
    def __init__(self, settings: LabelerSettings) -> None:
        self._settings = settings
        # A labeler of NPUs alone has no reason to wait for a GPU's tool.
        self._subjects = ("npu",) if settings.labels.sets == ("rbln",) else SUBJECTS
        self._tools = _RememberedTools(settings)
        self._hardware: object = None
        self._tools_due = 0.0
        self._unsettled_since: float | None = None

    def look(self, clock: float) -> tuple[NodeFacts, list[str]]:
        """The facts and the warnings. ``clock`` is monotonic."""
        hardware = self._without_tools()
        if hardware != self._hardware:
            self._hardware, self._tools_due, self._unsettled_since = hardware, clock, None
        is_due = clock >= self._tools_due
        if is_due:
            self._tools = _RememberedTools(self._settings)
        host = Host(self._settings.root, self._settings.timeout, self._tools)
        facts = gather(host, self._subjects, self._settings.site_accelerators)
        if is_due:
            self._tools_due = clock + self._pause(facts, clock)
        return facts, host.warnings

    def _without_tools(self) -> object:
        """What the kernel shows of the accelerators, their drivers and their MIG instances."""
        host = Host(self._settings.root, self._settings.timeout, _NoTools())
        facts = gather(host, ("gpu", "npu"), self._settings.site_accelerators)
        return facts, list(_tree(host, _MIG_CAPABILITIES, _MIG_DEPTH))

    def _pause(self, facts: NodeFacts, clock: float) -> float:
        """No file shows that a tool has recovered or a clique has formed. So ask again, after ever longer pauses."""
        if not (self._tools.had_trouble() or _is_unsettled(facts)):
            self._unsettled_since = None
            return self._settings.tool_interval
        if self._unsettled_since is None:
            self._unsettled_since = clock
        return min(clock - self._unsettled_since, self._settings.tool_interval)


class _RememberedTools:
    def __init__(self, settings: LabelerSettings) -> None:
        self._live = LiveTools(settings.timeout, root=settings.root)
        self._answers: dict[tuple[str, ...], ToolResult] = {}

    def run(self, argv: Sequence[str]) -> ToolResult:
        call = tuple(argv)
        if call not in self._answers or self._answers[call].status == "absent":  # it may be installed by now
            self._answers[call] = self._live.run(argv)
        return self._answers[call]

    def had_trouble(self) -> bool:
        return any(answer.status not in ("ok", "absent") for answer in self._answers.values())


class _NoTools:
    def run(self, argv: Sequence[str]) -> ToolResult:
        return ToolResult("unknown")


def _is_unsettled(facts: NodeFacts) -> bool:
    drivers = [driver for each in (facts.gpu, facts.npu) if each for driver in each.drivers.values()]
    gpus = facts.gpu.devices if facts.gpu else ()
    return any(driver.tool == "garbled" for driver in drivers) or any(gpu.fabric_settled is False for gpu in gpus)


def _tree(host: Host, folder: str, depth: int) -> Iterator[str]:
    for name in host.entries(folder) if depth else ():
        yield f"{folder}/{name}"
        yield from _tree(host, f"{folder}/{name}", depth - 1)
