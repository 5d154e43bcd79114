"""Events, against the field names and values of NVSentinel's health_event.proto."""

import json
from datetime import datetime

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.events import (
    ROTATE_AT_BYTES,
    append_events,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Verdict
from support.reports import GPU, NIC, PASS, UNKNOWN, fault, report


@pytest.fixture
def path(tmp_path):
    return tmp_path / "events.jsonl"


def events(path, *reports):
    for before, now in zip([None, *reports], reports, strict=False):
        append_events(str(path), now, before)
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def test_a_fault_is_a_health_event(path):
    (event,) = events(path, report({"topology.kubernetes.io/zone": "z1"}, GpuXid=fault(GPU, codes=("119",))))
    assert datetime.fromisoformat(event.pop("generatedTimestamp")).timestamp() == 1_800_000_000
    assert event.pop("id")
    assert event == {
        "version": 1,
        "agent": "rackwise",
        "componentClass": "GPU",
        "checkName": "GpuXid",
        "isFatal": True,
        "isHealthy": False,
        "message": "broken",
        "recommendedAction": "COMPONENT_RESET",
        "errorCode": ["119"],
        "entitiesImpacted": [
            {"entityType": "PCI", "entityValue": "0000:19:00.0"},
            {"entityType": "GPU_UUID", "entityValue": "GPU-1"},
            {"entityType": "GPU_SERIAL", "entityValue": "1650000000001"},
        ],
        "metadata": {
            "topology.kubernetes.io/zone": "z1",
            "status": "fault",
            "mode": "enforcing",
            "action": "reset",
            "bootId": "first",
        },
        "nodeName": "n01",
        "processingStrategy": "EXECUTE_REMEDIATION",
    }


@pytest.mark.parametrize(
    ("verdict", "expected"),
    [
        (UNKNOWN, (False, False, "UNKNOWN", "STORE_ONLY")),
        (Verdict("warn", "", "watch", mode="enforcing"), (False, False, "NONE", "STORE_ONLY")),
        (fault(action="reboot", mode="report-only"), (True, False, "RESTART_BM", "STORE_ONLY")),
        (fault(action="check-link"), (True, False, "CONTACT_SUPPORT", "EXECUTE_REMEDIATION")),
    ],
)
def test_only_an_enforced_fault_asks_for_a_remedy(path, verdict, expected):
    (event,) = events(path, report(GpuXid=verdict))
    assert (event["isFatal"], event["isHealthy"], event["recommendedAction"], event["processingStrategy"]) == expected


def test_a_healthy_node_writes_nothing(path):
    assert events(path, report(GpuEcc=PASS), report(GpuEcc=Verdict("skipped", "no GPU"))) == []


def test_another_device_is_news_but_new_words_or_names_are_not(path):
    renamed = fault(NIC._replace(name="mlx5_4"), message="still broken")
    both = fault(NIC, NIC._replace(port=2), message="two ports")
    written = events(path, *(report(RdmaLink=verdict) for verdict in (fault(NIC), renamed, both, both)))
    assert [event["message"] for event in written] == ["broken", "two ports"]


def test_a_recovery_across_a_reboot_names_the_devices(path):
    broken, mended = events(path, report(GpuXid=fault(GPU)), report(boot_id="second", GpuXid=PASS))
    assert (mended["isFatal"], mended["isHealthy"], mended["recommendedAction"]) == (False, True, "NONE")
    for field in ("entitiesImpacted", "componentClass", "processingStrategy"):
        assert mended[field] == broken[field]


def test_any_message_stays_on_its_line(path):
    message = '"}\n\u2028\ud800'
    assert [event["message"] for event in events(path, report(GpuXid=fault(message=message)))] == [message]


def test_a_torn_line_does_not_spoil_the_next(path):
    path.write_text('{"version": 1, "ag')
    append_events(str(path), report(GpuXid=fault()), None)
    torn, whole = path.read_text().splitlines()
    assert (torn, json.loads(whole)["checkName"]) == ('{"version": 1, "ag', "GpuXid")


def test_a_full_file_is_rotated_and_one_old_one_kept(path):
    for filler in (b"a", b"b"):
        path.write_bytes(filler * ROTATE_AT_BYTES)
        assert len(events(path, report(GpuXid=fault()))) == 1
    assert sorted(each.name for each in path.parent.iterdir()) == ["events.jsonl", "events.jsonl.1"]
    assert set(path.with_name("events.jsonl.1").read_text()) == {"b"}


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(RackwiseError, match=f"cannot write {tmp_path}"):
        append_events(str(tmp_path), report(GpuXid=fault()), None)
