import functools

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.hardware import (
    Hardware,
    Part,
    hardware_of,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.outliers import (
    Outlier,
    find_outliers,
)
from support.node import folder_of, read, remove
from unit.insight.machines import DMI, GPU, NIC, adapter, build, hang_tool, rewrite


@functools.cache
def healthy(kind="h100"):
    return hardware_of(read(build(kind)).facts)


def among_peers(disturb):
    machine = build()
    disturb(machine)
    return find_outliers({"odd": hardware_of(read(machine).facts), **{f"n{i}": healthy() for i in range(4)}})


def lose_gpu(machine):
    hang_tool(machine)
    remove(machine, GPU)


@pytest.mark.parametrize(
    ("disturb", "expected"),
    [
        (lambda m: m.put(DMI, bios_version="1.0"), ("BIOS", (), "1.0", "1.8.2")),
        (lambda m: rewrite(m, "580.105.08", "570.1.2"), ("GPU driver", (), "570.1.2", "580.105.08")),
        (lambda m: m.put(adapter(m, "mlx5_2"), fw_ver="1.0"), ("NIC firmware", ("mlx5_2",), "1.0", "28.41.1000")),
        (lose_gpu, ("GPU count", (), "7", "8")),
        (lambda m: remove(m, NIC) or remove(m, "mlx5_0"), ("NIC count", (), "8", "9")),
        (lambda m: m.put(folder_of(m, NIC), current_link_width=8), ("NIC PCIe width", ("mlx5_0",), "x8", "x16")),
        (
            lambda m: m.put(folder_of(m, NIC), current_link_speed="2.5 GT/s PCIe"),
            ("NIC PCIe speed", ("mlx5_0",), "2.5 GT/s", "32 GT/s"),
        ),
        (lambda m: m.put(folder_of(m, GPU), max_link_width=8), ("GPU PCIe width", (GPU,), "x8", "x16")),
        (
            lambda m: m.put(adapter(m, "mlx5_5") + "/ports/1", rate="200 Gb/sec (4X HDR)"),
            ("link rate", ("mlx5_5",), "200 Gb/s", "400 Gb/s"),
        ),
    ],
)
def test_one_oddity_is_one_outlier(disturb, expected):
    assert among_peers(disturb) == [Outlier("odd", *expected, 4, "HGX H100, 8 x NVIDIA H100 80GB HBM3")]


@pytest.mark.parametrize(
    "disturb",
    [
        hang_tool,
        lambda m: remove(m, "fw_ver"),
        lambda m: remove(m, "bios_version"),
        lambda m: m.put(adapter(m, "mlx5_5") + "/ports/1", state="1: DOWN", rate="10 Gb/sec (4X SDR)"),
        lambda m: m.put(folder_of(m, GPU), current_link_width=1, current_link_speed="2.5 GT/s PCIe"),
    ],
)
def test_what_is_unknown_down_or_at_rest_is_not_odd(disturb):
    assert among_peers(disturb) == []


def test_a_host_whose_gpus_have_no_name_stays_with_its_peers():
    def disturb(machine):
        hang_tool(machine)
        remove(machine, "proc/driver/nvidia")
        machine.put(DMI, bios_version="1.0")

    assert [(each.what, each.peers) for each in among_peers(disturb)] == [("BIOS", 4)]


@pytest.mark.parametrize(
    ("usual", "other", "odd"), [(1, 1, 0), (2, 1, 1), (2, 2, 0), (3, 2, 0), (6, 2, 2), (74, 26, 0), (75, 25, 25)]
)
def test_only_a_small_minority_is_odd(usual, other, odd):
    hosts = [healthy()] * usual + [healthy()._replace(bios="2")] * other
    found = find_outliers({f"n{number}": each for number, each in enumerate(hosts)})
    assert [each.value for each in found] == ["2"] * odd


@pytest.mark.parametrize(("bare", "unknown", "expected"), [(1, (), [("0", "8")]), (1, ("gpu",), []), (4, (), [])])
def test_hosts_without_any_gpu(bare, unknown, expected):
    parts = tuple(part for part in healthy().parts if part.kind == "nic")
    hosts = [healthy()] * 6 + [healthy()._replace(parts=parts, unknown=frozenset(unknown))] * bare
    found = find_outliers({f"n{number}": each for number, each in enumerate(hosts)})
    assert [(each.value, each.usual) for each in found] == expected


def test_other_hardware_is_not_compared():
    assert (
        find_outliers({"amd": healthy("mi300x"), "cpu": healthy("cpu"), **dict.fromkeys("abcdefgh", healthy())}) == []
    )


def test_a_slower_adapter_on_every_host_neither_alarms_nor_hides_one():
    def host(*rates):
        parts = (Part("nic", None, f"mlx5_{index}", "board", None, rate_gbps=rate) for index, rate in enumerate(rates))
        return Hardware("server", None, None, None, tuple(parts))

    found = find_outliers({**dict.fromkeys("abc", host(200, 400, 400)), "d": host(200, 400, 200)})
    assert [each[:5] for each in found] == [("d", "link rate", ("mlx5_2",), "200 Gb/s", "400 Gb/s")]
