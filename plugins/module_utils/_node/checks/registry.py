"""Every check, in the order in which they are shown."""

from __future__ import annotations

from typing import Any

from .check import Check
from .gpu import bad_pages, dcgmi_health, driver, ecc, fabric_mgr, imex, nvlink_speed, pcie, row_remap, throttle, xid
from .gpu import bus as gpu_bus
from .gpu import count as gpu_count
from .node import build, cpu_profile, oca_version, pcie_errors
from .npu import bus as npu_bus
from .npu import count as npu_count
from .npu import status as npu_status
from .rdma import errors as rdma_errors
from .rdma import ip_address, link_flapping, rttcc, wpa_auth
from .rdma import link as rdma_link

_ALL: tuple[Check[Any], ...] = (
    gpu_count.CHECK,
    ecc.CHECK,
    row_remap.CHECK,
    gpu_bus.CHECK,
    pcie.CHECK,
    fabric_mgr.CHECK,
    xid.CHECK,
    bad_pages.CHECK,
    nvlink_speed.CHECK,
    imex.CHECK,
    dcgmi_health.CHECK,
    driver.CHECK,
    throttle.CHECK,
    rdma_link.CHECK,
    link_flapping.CHECK,
    wpa_auth.CHECK,
    rttcc.CHECK,
    rdma_errors.CHECK,
    ip_address.CHECK,
    npu_count.CHECK,
    npu_bus.CHECK,
    npu_status.CHECK,
    oca_version.CHECK,
    cpu_profile.CHECK,
    pcie_errors.CHECK,
    build.CHECK,
)
CHECKS = {check.name: check for check in _ALL}
