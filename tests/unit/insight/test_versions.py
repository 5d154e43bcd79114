"""The table of versions, from stored records to the report's files."""

import csv
import json

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.hardware import Hardware, Part
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.versions import find_versions
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.facts import store_record
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.records import look_up
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.report import write_report
from support.engine import PretendRun
from support.node import read
from unit.insight.machines import build, rewrite


def server(bios, *parts, machine="S1"):
    return Hardware(machine, None, "CPU", bios, parts)


def nic(board, firmware):
    return Part("nic", None, None, board, None, firmware)


def gpu(driver, product="H100"):
    return Part("gpu", None, None, product, None, driver=driver, chip="nvidia:2330")


def table(group):
    return {(each.what, each.part): [*each.versions] for each in group.software}


def test_each_board_has_its_own_rows_and_a_host_is_under_each_of_its_versions():
    (group,) = find_versions(
        {
            "n1": server("1", nic("rail", "28.41"), nic("rail", "28.41"), nic("storage", "22.1")),
            "n2": server("1", nic("rail", "28.41"), nic("rail", "28.39"), nic("storage", "22.1")),
        }
    )
    assert table(group) == {
        ("BIOS", None): [("1", ("n1", "n2"))],
        ("NIC firmware", "rail"): [("28.41", ("n1", "n2")), ("28.39", ("n2",))],
        ("NIC firmware", "storage"): [("22.1", ("n1", "n2"))],
    }
    assert [each.is_mixed for each in group.software] == [False, True, False]


def test_a_host_whose_driver_is_down_stays_in_its_class_as_unknown():
    down = server("1", gpu(None, "nvidia GPU"))
    (group,) = find_versions({"n1": down, "n2": server("1", gpu("580")), "n3": server("1", gpu("580"))})
    assert table(group)["GPU driver", "H100"] == [("580", ("n2", "n3")), (None, ("n1",))]
    assert not group.is_mixed


def test_classes_are_not_compared_and_a_mixed_one_comes_first():
    fleet = {f"a{n}": server("1", machine="A") for n in range(3)} | {
        f"b{n}": server(f"{n}", machine="B") for n in (2, 3)
    }
    assert [(each.name, each.is_mixed) for each in find_versions(fleet)] == [("B, CPU", True), ("A, CPU", False)]


@pytest.fixture(scope="module")
def half_rolled():
    old = build("gb200")
    rewrite(old, "580.105.08", "570.86.15")
    before, after = read(old).facts, read(build("gb200")).facts
    return {"n1": after, "n2": after, "n9": before, "n10": before}


def stored(folder, facts, **given):
    run = PretendRun(folder, {host: {} for host in facts}, given=given)
    for host, each in facts.items():
        store_record(run.task().state, host, each)
    return run


@pytest.mark.parametrize(
    ("given", "rows"),
    [
        ({}, [("570.86.15", "n[9-10]", ["n9", "n10"]), ("580.105.08", "n[1-2]", ["n1", "n2"])]),
        ({"report_hosts": "n9"}, [("570.86.15", "n9", ["n9"])]),
    ],
)
def test_a_half_finished_roll_has_no_outlier_but_is_in_every_file(tmp_path, half_rolled, given, rows):
    run = stored(tmp_path, half_rolled, **given)
    run.once(write_report)
    report = json.loads((run.state / "report.json").read_text())
    assert report["outliers"] == []
    drivers = [each for each in report["versions"] if each["what"] == "GPU driver"]
    assert [(each["version"], each["hostlist"], each["hosts"]) for each in drivers] == rows
    assert {each["group"] for each in drivers} == {"GB200 tray, 4 x NVIDIA GB200"}
    with (run.state / "report-versions.csv").open(encoding="utf-8-sig", newline="") as file:
        sheet = [(each["version"], each["hostlist"]) for each in csv.DictReader(file) if each["what"] == "GPU driver"]
    assert sheet == [row[:2] for row in rows]
    assert ("<b>mixed</b>" in (run.state / "report.html").read_text()) == (len(rows) > 1)


def test_the_lookup_gives_a_stored_record_as_a_block(tmp_path, half_rolled):
    task = stored(tmp_path, half_rolled).task()
    assert look_up(task, "expect", "n9", "default")["gpu"]["driver"] == "570.86.15"
    with pytest.raises(RackwiseError, match="no facts of n3"):
        look_up(task, "expect", "n3", "default")
