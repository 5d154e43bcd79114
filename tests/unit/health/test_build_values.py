"""What can be ordered in ``rackwise_expect``, and what each order allows."""

import pytest
import yaml
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.declared.keys import BUILD_KEYS
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.expect import Expect, declared_build
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.shapes import read_expect


def ordered(key, value):
    subject, name = key.split(".")
    return declared_build(read_expect({subject: {name: value}}, "rackwise_expect"))[key]


@pytest.mark.parametrize(
    ("key", "order", "allowed", "faulty"),
    [
        ("gpu.driver", "580.95.05", ["580.95.05", "580.95.5"], ["580.95", "580.95.06", "580.950.5"]),
        ("gpu.driver", "580.10", ["580.10"], ["580.1", "580.100", "580.10.01"]),
        ("gpu.driver", ">=580.95", ["580.95", "580.95.05", "580.105.08", "1000.1"], ["580.82.07", "570.172.08"]),
        ("gpu.driver", ">= 580, < 590, != 580.65.06", ["580.0", "589.99"], ["590.0", "579.9", "580.65.06"]),
        ("gpu.driver", ["570.86.15", ">580"], ["570.86.15", "580.1"], ["575.1", "580.0"]),
        ("machine.bios", ">=2.10", ["2.10", "2.10a", "v2.11"], ["2.9", "2.1", "2.10rc1"]),
        ("machine.bios", "<=2.0b", ["2.0", "2.0a", "2.0B"], ["2.0c", "2.1"]),
        ("machine.bios", ">=U46 v2.10", ["U46 v2.12"], ["U46 v2.9"]),
        ("machine.bios", "U46", ["u46"], ["A46", "46"]),
        ("gpu.vbios", ">=96.00.9E.00.01", ["96.00.a5.00.01", "96.00.9e.00.01"], ["96.00.99.00.01", "96.00.74.00.0D"]),
        ("gpu.vbios", ">=113-M3000100-102", ["113-M3000100-103"], ["113-M3000100-99"]),
        ("gpu.product", "h100 80gb hbm3", ["NVIDIA H100 80GB HBM3"], ["NVIDIA H100 PCIe"]),
        ("gpu.product", "NVIDIA-A10", ["NVIDIA A10"], ["NVIDIA A10G", "NVIDIA A100"]),
        ("gpu.product", ["H200", "B200"], ["NVIDIA H200", "NVIDIA B200"], ["NVIDIA H200 NVL", "NVIDIA GB200"]),
        ("cpu.model", "EPYC 9654", ["AMD EPYC 9654 96-Core Processor"], ["AMD EPYC 9654P 96-Core Processor"]),
        ("cpu.model", "Xeon Gold 6248", ["Intel(R) Xeon(R) Gold 6248 CPU @ 2.50GHz"], ["Intel(R) Xeon(R) Gold 6248R"]),
        ("cpu.cores", "112", [112], [111, 224]),
        ("machine.memory_gib", 1000, [940.1, 1000, 1059], [939.9, 500]),
        ("rdma.pcie_speed", 16, [16, 32], [8]),
    ],
)
def test_what_an_order_allows(key, order, allowed, faulty):
    wanted = ordered(key, order)
    expected = {**dict.fromkeys(allowed, "pass"), **dict.fromkeys(faulty, "fault")}
    assert {found: wanted.judge(found) for found in expected} == expected


def test_a_bound_can_not_judge_another_scheme():
    assert {ordered("machine.bios", ">=U46").judge(found) for found in ("A50", "50", "?")} == {"unknown"}


BAD_VERSIONS = "580.10|2.10|0701|580|yes|2024-01-02|[]|['580.95', 2.10]|''|{min: '580'}"
BAD_BOUNDS = (
    "=>580|>=|>=new|=580|~=580|^580|580.*|580.x|>=580.x|580+|>=580 <590|>=580,|570.1,580.2|570 or 580|\u2265580"
)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("gpu.driver", yaml.safe_load(text)) for text in BAD_VERSIONS.split("|")),
        *(("machine.bios", text) for text in BAD_BOUNDS.split("|")),
        *(("rdma.subnets", each) for each in ("10.1.0.0", "10.1.0.1/16", "10.1.0.0/33", [], {}, {"ib0": None}, 10)),
        ("rdma.subnets", yaml.safe_load("{0000:14:00.0: 10.1.0.0/16}")),  # a number in base 60
        ("rdma.pcie_speed", 4),
        ("rdma.pcie_width", 15),
        ("gpu.memory_mib", 80),
        ("gpu.product", []),
        ("cpu.sockets", True),
        ("cpu.cores", 0),
        ("machine.memory_gib", "1 TB"),
        ("machine.memory_gib", 0),
    ],
)
def test_a_wrong_value_is_refused_by_name(key, value):
    with pytest.raises(RackwiseError, match=rf"^rackwise_expect\.{key}\S*: expected"):
        ordered(key, value)


def test_a_wrong_key_is_refused_with_the_right_ones():
    with pytest.raises(RackwiseError, match=r"machine: unknown key 'memory'; the keys are product, bios, memory_gib"):
        ordered("machine.memory", 1024)


def test_every_key_is_compared_and_none_ends_another_checks_known_faults():
    version = "1.2"
    expect = read_expect(
        {
            "gpu": {"product": "a", "memory_mib": 1024, "driver": version, "vbios": version},
            "npu": {"product": "a", "driver": version, "firmware": version},
            "rdma": {"firmware": version, "pcie_width": 8, "pcie_speed": 8, "subnets": "10.0.0.0/8"},
            "cpu": {"model": "a", "sockets": 1, "cores": 1},
            "machine": {"product": "a", "bios": version, "memory_gib": 1},
        },
        "expect",
    )
    assert set(declared_build(expect)) == {*BUILD_KEYS, "rdma.subnets"}
    assert repr(expect) == repr(Expect())
