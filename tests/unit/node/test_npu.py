import itertools
import json

import pytest
from support.node import OURS, model, read, remove

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.rebellions import add_rebellions

RBLN = "rebellions.ai/"
TOOL = ("rbln-smi", "-j")


def on_bus(vendor, *device_ids, pci_class="120000", driver=None):
    machine = Machine()
    for index, device_id in enumerate(device_ids):
        machine.function(f"0000:{0x10 + index:02x}:00.0", vendor, device_id, pci_class, driver=driver)
    return machine


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        ("3.0.0", ["3.0.0", "3", "0", "0", None]),
        ("1.2.92-6d00b56", ["1.2.92", "1", "2", "92", "6d00b56"]),
        ("1.2.79-6d00b56-release", ["1.2.79", "1", "2", "79", "6d00b56"]),
        ("1.2.3~rc1+abc", ["1.2.3", "1", "2", "3", "rc1"]),
        ("1.2.3-", ["1.2.3", "1", "2", "3", None]),
        ("3.40", ["3.40", "3", "40", None, None]),
        ("", [None] * 5),
    ],
)
def test_driver_versions(raw, expected):
    machine = Machine()
    add_rebellions(machine, "1220", "RBLN-CA22", cards=1, driver=raw)
    labels = read(machine).labels(f"{RBLN}driver-version.")
    assert [labels.get(part) for part in ("full", "major", "minor", "patch", "revision")] == expected


def test_a_node_without_npus_says_so():
    assert read(model("cpu")).labels(RBLN) == {"npu.present": "false"}


def test_an_unreadable_bus_is_not_an_empty_one():
    machine = model("cpu")
    remove(machine, "sys/bus/pci")
    reading = read(machine)
    assert reading.labels(RBLN) == reading.labels(f"{OURS}npu.") == reading.labels(f"{OURS}gpu.") == {}


def test_an_accelerator_of_unknown_make_may_be_an_npu():
    assert read(on_bus("zzzz", "1220")).labels(RBLN) == {}


def test_uevent_stands_in_for_a_garbled_id():
    machine = on_bus("zzzz", "zzzz")
    machine.put("sys/devices/pci0000:10/0000:10:00.0", uevent="PCI_CLASS=120000\nPCI_ID=1EFF:1220")
    assert read(machine).labels(RBLN)["npu.product"] == "RBLN-CA22"


def test_the_family_can_be_left_to_the_vendors_operator():
    reading = read(model("rebel"))
    assert reading.labels(RBLN)["npu.family"] == "REBEL"
    assert "npu.family" not in reading.labels(RBLN, rbln_family=False)


def test_only_the_vendors_label_counts_virtual_functions_in_place_of_their_parent():
    machine = on_bus("1eff", "1120", "1120", driver="rebellions")
    machine.virtual_functions("0000:10:00.0", "1121", 4)
    reading = read(machine)
    assert (reading.labels(RBLN)["npu.count"], reading.labels(RBLN)["npu.product"]) == ("5", "RBLN-CA12")
    assert (reading.labels(OURS)["npu.count"], reading.facts.npu.virtual_functions) == ("2", 4)


def test_dies_are_grouped_into_cards():
    npus = read(model("atom_max")).facts.npu
    assert (npus.cards, npus.dies, npus.usable) == (8, 32, 32)


def test_without_the_tool_cards_of_several_dies_are_unknown():
    several, single = model("atom_max"), model("atom")
    several.calls.clear()
    single.calls.clear()
    assert (read(several).facts.npu.cards, read(several).facts.npu.dies, read(single).facts.npu.cards) == (None, 32, 8)


def test_numbers_may_be_quoted_or_not():
    machine = model("atom")
    before = read(machine).facts
    reply = json.loads(machine.calls[TOOL]["stdout"])
    for row in reply["devices"]:
        row["npu"], row["memory"]["total"] = str(row["npu"]), int(row["memory"]["total"])
    machine.answer(TOOL, json.dumps(reply))
    assert read(machine).facts == before


@pytest.mark.parametrize("output", ["", "{", "[]", '{"devices": 3}', '{"devices": [{}]}', '{"devices": [null]}'])
def test_output_that_cannot_be_read_is_unknown_and_never_zero_devices(output):
    machine = model("atom")
    machine.answer(TOOL, output)
    facts, warnings = read(machine)
    assert (facts.npu.on_bus, facts.npu.usable, facts.npu.drivers["rebellions"].tool) == (8, 8, "garbled")
    assert ["rbln-smi" in warning for warning in warnings] == [True]


def test_an_unknown_id_is_counted_and_named_by_the_driver():
    machine = on_bus("1eff", "9990", "9990")
    assert read(machine).labels(RBLN) == {"npu.present": "true", "npu.count": "2"}
    machine.put("sys/class/rebellions/rbln0", card_name=" RBLN-CR99 ")
    assert read(machine).labels(f"{RBLN}npu.") == {
        "present": "true",
        "count": "2",
        "product": "RBLN-CR99",
        "family": "REBEL",
    }


def test_a_mixed_node_has_the_same_labels_in_any_order():
    for order in set(itertools.permutations(["1220", "2130", "2130"])):
        machine = on_bus("1eff", *order)
        machine.put("sys/class/rebellions/rbln0", card_name={"1220": "RBLN-CA22", "2130": "RBLN-CR13"}[order[0]])
        assert read(machine).labels(f"{RBLN}npu.") == {
            "present": "true",
            "count": "3",
            "product": "RBLN-CR13",
            "family": "REBEL",
        }


@pytest.mark.parametrize(
    ("ids", "version_file", "text", "vendor", "product", "version"),
    [
        (("1da3", "1020"), "sys/module/habanalabs/version", "1.19.0-2427ed8", "intel", "Gaudi2", "1.19.0-2427ed8"),
        (("1ed2", "0001"), "sys/class/rngd_mgmt/rngd!npu0mgmt/version", "2025.1.0, abc", "furiosa", "RNGD", "2025.1.0"),
        (
            ("19e5", "d802"),
            "usr/local/Ascend/driver/version.info",
            "Version=24.1.rc2\nx=1",
            "huawei",
            "Ascend910B",
            "24.1.rc2",
        ),
        (("1d0f", "7364"), "sys/module/neuron/version", "2.24.7.0", "aws", "Trainium2", "2.24.7.0"),
        (("1e52", "401e"), "sys/module/tenstorrent/version", "2.4.1", "tenstorrent", "Wormhole", "2.4.1"),
        (("17cb", "a100"), "sys/module/qaic/refcnt", "0", "qualcomm", "AIC100", None),
    ],
)
def test_other_vendors(ids, version_file, text, vendor, product, version):
    machine = on_bus(*ids, ids[1], driver="any")
    machine.files[version_file] = text
    reading = read(machine)
    assert reading.labels(f"{OURS}npu.") == {"vendor": vendor, "product": product, "count": "2"}
    assert (reading.facts.npu.drivers[vendor].version, reading.facts.npu.usable) == (version, 2)
    assert reading.labels(RBLN) == {"npu.present": "false"}


def test_the_driver_names_a_tenstorrent_card():
    machine = on_bus("1e52", "401e")
    machine.put("sys/class/tenstorrent/tenstorrent!0", tt_card_type="n300")
    assert read(machine).labels(OURS)["npu.product"] == "n300"


@pytest.mark.parametrize(("vendor", "device_id"), [("1d0f", "ec20"), ("19e5", "1822"), ("17cb", "1103")])
def test_a_vendors_nics_are_not_npus(vendor, device_id):
    assert read(on_bus(vendor, device_id, pci_class="020000")).facts.npu.on_bus == 0
    assert read(on_bus(vendor, "ffff")).facts.npu.on_bus == 1


def test_kunpengs_compression_engine_is_no_npu_and_a_bound_driver_makes_one():
    assert read(on_bus("19e5", "a250")).facts.npu.on_bus == 0
    assert read(on_bus("1d0f", "7fff", pci_class="088000", driver="neuron-driver")).facts.npu.on_bus == 1


def test_a_tenstorrent_card_that_its_driver_cannot_name_keeps_its_chips_name():
    machine = on_bus("1e52", "b140", driver="tenstorrent")
    machine.put("sys/class/tenstorrent/tenstorrent!0", tt_card_type="unknown")
    assert read(machine).labels(OURS)["npu.product"] == "Blackhole"
