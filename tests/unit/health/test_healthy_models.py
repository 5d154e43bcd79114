"""No check finds anything wrong with a healthy machine, whatever is truly declared of it."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.cache import CheckRequest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.refresh import refresh
from support.node import model

from examples.simulated_fleet.models import MODELS
from examples.simulated_fleet.nameplates import add_nameplates

TRAY = {"count": 4, "nvlinks": 18}
HGX = {"count": 8, "pcie_width": 16, "nvlinks": 18, "fabric_manager": True}
EIGHT_RAILS = {"ports": 8, "rate_gbps": 400}
ONE_PORT = {"ports": 1, "rate_gbps": 400}

# What an operator would declare of each model.
FITTING = {
    "gb200": [{"gpu": TRAY, "rdma": {"ports": 4, "rate_gbps": 400}}],
    "switchdev_tray": [
        {"gpu": TRAY, "rdma": {"ports": 4, "rate_gbps": 800, "addresses": True}},
        {"rdma": {"devices": [f"rdma_rail{rail}" for rail in range(4)]}},
    ],
    "h100": [{"gpu": HGX, "rdma": EIGHT_RAILS}],
    "h100_mig": [{"gpu": HGX, "rdma": EIGHT_RAILS}],
    "h100_console": [{"gpu": HGX, "rdma": EIGHT_RAILS}],
    "h100_bonded": [{"gpu": HGX, "rdma": {**EIGHT_RAILS, "addresses": True}}],
    "h100_efa": [{"gpu": HGX, "rdma": {"ports": 32, "rate_gbps": 100, "addresses": True}}],
    "oci_h100": [{"shape": "BM.GPU.H100.8"}, {"gpu": HGX, "rdma": {"ports": 16, "rate_gbps": 200}}],
    "mi300x": [{"gpu": {"count": 8, "pcie_width": 16}, "rdma": EIGHT_RAILS}],
    "mi300x_cpx": [{"gpu": {"count": 8, "pcie_width": 16}, "rdma": EIGHT_RAILS}],
    "atom": [{"npu": {"count": 8}, "rdma": ONE_PORT}],
    "atom_max": [{"npu": {"count": 32}, "rdma": ONE_PORT}],
    "rebel": [{"npu": {"count": 4}, "rdma": ONE_PORT}],
    "cpu": [{"gpu": {"count": 0}, "npu": {"count": 0}, "rdma": ONE_PORT}],
}


@pytest.mark.parametrize("name", MODELS)
def test_a_healthy_model_only_passes_or_is_skipped(name, tmp_path):
    assert FITTING.get(name), f"add to FITTING what an operator would declare of {name}"
    machine = model(name)
    add_nameplates(machine)
    root = str(machine.write(tmp_path))
    for expect in ({}, *FITTING[name]):
        checks = refresh(CheckRequest(root, {"expect": expect})).checks
        alarms = {check: each[:2] for check, each in checks.items() if each.status not in ("pass", "skipped")}
        assert alarms == {}, expect
