"""The declared build, on captures of real machines."""

import re

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.declared.comparing import build_mismatches
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.declared.proposing import propose_expect
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.shapes import read_expect
from support.node import read, read_root

from .test_nvidia_smi import machine_for


def mismatches(facts, expect):
    return {(each.key, each.status) for each in build_mismatches(facts, read_expect(expect, "expect"))}


@pytest.mark.parametrize(
    ("capture", "gib", "order"),
    [
        (
            "32em64t-2n8c+dax+nvme+mic+dimms",
            32,
            {"cpu": {"model": "Xeon E5-2680 0", "sockets": 2, "cores": 16}, "rdma": {"firmware": ">=2.9"}},
        ),
        # The kernel's total of 342 GiB includes six GPUs.
        ("nvidiagpunumanodes", 256, {"cpu": {"model": "POWER9", "sockets": 2}}),
    ],
)
def test_a_machine_passes_its_order_and_its_own_block(unpack, capture, gib, order):
    facts = read_root(unpack(f"sysfs/{capture}.tar.bz2")).facts
    assert mismatches(facts, {**order, "machine": {"memory_gib": gib}}) == set()
    assert mismatches(facts, {"machine": {"memory_gib": gib * 1.25}}) == {("machine.memory_gib", "fault")}
    block = propose_expect(facts)
    assert (block["machine"]["memory_gib"], mismatches(facts, block)) == (gib, set())


def test_each_gpu_passes_what_its_source_lists_and_no_later_version(samples, answers):
    files = sorted((samples / "nvidia-smi/xml").glob("qx-*.xml"))
    assert files
    for path in files:
        __, __, product, __, mib, driver, *__ = answers("nvidia-smi")[path.name]
        vbios = re.search("<vbios_version>(.*?)<", path.read_text())[1].lower()
        facts = read(machine_for(path.read_text())).facts
        order = {"product": product, "memory_mib": mib, "driver": driver, "vbios": vbios}
        assert mismatches(facts, {"gpu": order}) == mismatches(facts, propose_expect(facts)) == set()
        later = {"gpu": {"driver": f">{driver}", "vbios": f">={vbios[:6]}FF"}}
        assert mismatches(facts, later) == {("gpu.driver", "fault"), ("gpu.vbios", "fault")}
