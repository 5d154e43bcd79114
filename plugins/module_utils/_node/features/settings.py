"""What a labeler is told."""

from __future__ import annotations

from typing import NamedTuple

from ..base.timeouts import DEFAULT_TIMEOUT
from ..labels.options import LabelOptions
from ..model.named_hardware import SiteAccelerators
from ..model.site_accelerators import accelerator_flags


class Seconds(NamedTuple):
    least: int
    most: int
    default: int

    def __str__(self) -> str:
        return f"from {self.least} to {self.most} ({self.default})"


INTERVAL = Seconds(10, 3600, 60)
TOOL_INTERVAL = Seconds(10, 86400, 900)
_HOUR = 3600


class LabelerSettings(NamedTuple):
    path: str
    labels: LabelOptions
    root: str = "/"
    timeout: float = DEFAULT_TIMEOUT
    interval: int = INTERVAL.default
    tool_interval: int = TOOL_INTERVAL.default
    expires: bool = True
    site_accelerators: SiteAccelerators = ()

    @property
    def lifetime(self) -> int:
        """An hour, unless labels would then expire just as they are due to be renewed."""
        return max(_HOUR, 2 * self.interval)

    def flags(self) -> list[str]:
        """What tells ``rackwise label`` the same."""
        switches = {
            "--no-timestamp": not self.expires,
            "--no-rbln-family": not self.labels.rbln_family,
            "--gpu-selectors": self.labels.gpu_selectors,
        }
        return [
            f"--output-file={self.path}",
            f"--root={self.root}",
            f"--timeout={self.timeout}",
            f"--sleep-interval={self.interval}",
            f"--tool-interval={self.tool_interval}",
            f"--sets={','.join(self.labels.sets)}",
            f"--mig-strategy={self.labels.mig_strategy}",
            *(flag for flag, is_on in switches.items() if is_on),
            *accelerator_flags(self.site_accelerators),
        ]
