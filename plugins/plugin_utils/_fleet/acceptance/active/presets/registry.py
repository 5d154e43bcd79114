"""The presets, by the names that users type."""

from __future__ import annotations

from .dcgmi import DCGMI
from .ib_write_bw import IB_WRITE_BW
from .iperf3 import IPERF3
from .nccl import NCCL
from .rccl import RCCL

PRESETS = {"dcgmi": DCGMI, "nccl": NCCL, "rccl": RCCL, "ib_write_bw": IB_WRITE_BW, "iperf3": IPERF3}
