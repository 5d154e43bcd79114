"""Hardware that the site names."""

import json

import pytest
import yaml
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli import check, facts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli.main import main
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features import service
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.settings import LabelerSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.cache import CheckRequest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.refresh import refresh
from ansible_collections.rackwise.fleet.plugins.module_utils._node.labels.options import LabelOptions
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.site_accelerators import read_site_accelerators
from support.node import OURS, read

from examples.simulated_fleet.machine import Machine

ACME = {"vendor_id": "1f9d", "device_id": "1234", "vendor": "acme", "product": "Rocket 2"}


def with_cards(*ids, driver="acme"):
    """They have a class by which we would not know them for accelerators."""
    machine = Machine()
    for number, each in enumerate(ids, 1):
        machine.function(f"0000:{number:02x}:00.0", *each.split(":"), "0b4000", driver=driver)
    machine.put(f"sys/module/{driver}", version="2.1")
    return machine


def test_a_named_card_is_an_npu_in_facts_and_labels():
    machine = with_cards("1f9d:1234", "1f9d:1234", "1f9d:9999")
    assert read(machine).facts.npu.on_bus == 0
    found = read(machine, [ACME])
    assert found.labels(f"{OURS}npu.") == {"vendor": "acme", "product": "Rocket-2", "count": "2"}
    assert (found.facts.npu.usable, found.facts.npu.cards, found.facts.npu.drivers["acme"].version) == (2, 2, "2.1")
    assert [each.kind for each in found.facts.topology.devices] == ["npu", "npu", "accelerator"]


@pytest.mark.parametrize("vendor", ["1f9d", "0x1f9d", "'0x1F9D'", "' 1F9D'"])
@pytest.mark.parametrize(
    ("typed", "device"),
    [("1234", "1234"), ("0x1234", "1234"), ("0010", "0010"), ("0x0010", "0010"), ("0089", "0089"), ("'a'", "000a")],
)
def test_ids_work_as_people_type_them(vendor, typed, device):
    site = yaml.safe_load(f"[{{vendor_id: {vendor}, device_id: {typed}, vendor: acme, product: R}}]")
    assert read(with_cards(f"1f9d:{device}", "1f9d:ffff"), site).facts.npu.on_bus == 1


def test_a_number_that_fits_two_kinds_of_card_is_not_guessed():
    found = read(with_cards("1f9d:1234", "1f9d:04d2"), [{**ACME, "device_id": 1234}])
    assert found.facts.npu.on_bus == 0
    assert any("1f9d:04d2 or 1f9d:1234; quote its ids" in each for each in found.warnings)


def test_a_new_card_of_a_known_vendor_gets_its_name_and_counts_once():
    found = read(with_cards("1e52:1234"), [{**ACME, "vendor_id": "1e52"}])
    assert [(each.vendor, each.product) for each in found.facts.npu.devices] == [("tenstorrent", "Rocket 2")]
    assert any("known as tenstorrent" in each for each in found.warnings)


@pytest.mark.parametrize("vendor", ["acme", "intel"])
def test_the_checks_count_them(tmp_path, vendor):
    root = str(with_cards("1f9d:1234", "1f9d:1234").write(tmp_path))

    def statuses(count):
        expect = {"npu": {"count": count, "product": "Rocket 2", "driver": ">=2"}}
        report = refresh(CheckRequest(root, {"expect": expect, "site_accelerators": [{**ACME, "vendor": vendor}]}))
        return [report.checks[name].status for name in ("NpuCount", "NpuBus", "NpuStatus", "NodeBuild")]

    assert statuses(2) == ["pass", "pass", "skipped", "pass"]
    assert statuses(3)[:2] == ["fault", "fault"]


def test_the_fault_of_a_card_ends_when_it_is_no_longer_named(tmp_path):
    machine = with_cards("1f9d:1234", driver=None)
    machine.put("proc", uptime="9000 0")
    request = CheckRequest(str(machine.write(tmp_path / "root")), {}, state_dir=str(tmp_path / "state"))
    assert refresh(request._replace(config={"site_accelerators": [ACME]})).checks["NpuCount"].status == "fault"
    assert refresh(request).checks["NpuCount"].status == "skipped"


def test_the_labelers_flags_carry_them(tmp_path, monkeypatch):
    monkeypatch.setattr(service, "end_tools_on_signals", lambda then: None)
    root, file = with_cards("1f9d:1234").write(tmp_path / "root"), tmp_path / "labels"
    site = read_site_accelerators([{**ACME, "vendor_id": 0x1F9D}], "site")
    settings = LabelerSettings(str(file), LabelOptions(("rackwise",)), str(root), site_accelerators=site)
    assert main(["rackwise", "label", "--oneshot", *settings.flags()], None) == 0
    assert f"{OURS}npu.vendor=acme" in file.read_text().splitlines()


def test_the_program_knows_those_of_the_installed_checks(tmp_path, monkeypatch, capfd):
    root, config = str(with_cards("1f9d:1234").write(tmp_path / "root")), tmp_path / "health.json"
    config.write_text(json.dumps({"site_accelerators": [ACME]}))
    monkeypatch.setattr(facts, "end_tools_on_signals", lambda: None)
    monkeypatch.setattr(check, "DEFAULT_CONFIG", str(config))
    monkeypatch.setattr(check, "_installed_root", lambda: root)
    for flags, count in (([], 1), (["--site-accelerators", "[]"], 0)):
        assert main(["rackwise", "facts", "npu", "--json", "--root", root, *flags], None) == 0
        assert json.loads(capfd.readouterr().out)["rackwise_npu"]["on_bus"] == count


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        *(({"device_id": bad}, "device_id: .*in quotes") for bad in ("12345", "xyz", "", 1e52, True, -1, 0x10000)),
        ({"product": None}, "product is missing"),
        ({"vendor": "1f9d"}, "not an id"),
        ({"class": "12"}, "unknown key"),
        ({"product": "Other"}, "another name"),
    ],
)
def test_a_bad_entry_is_refused(changes, said):
    with pytest.raises(RackwiseError, match=rf"site\[1\].*{said}"):
        read_site_accelerators([ACME, {**ACME, **changes}], "site")
