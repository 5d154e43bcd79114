"""What the page, the summary, the sheets and the JSON say of stored records."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Verdict
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.contact import load_silence
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import record_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.task import UnreachableError
from support.mornings import Morning, down, ecc


def causes(report):
    return [(each["cause"], each["hostlist"]) for each in report["incidents"]]


def test_each_host_of_an_incident_has_its_own_device(tmp_path):
    morning = Morning(tmp_path, 8)
    for number in (1, 2, 3):
        morning.check(f"n{number}", GpuEcc=ecc(number))
    (incident,) = morning.report()["incidents"]
    assert (incident["cause"], incident["message"]) == ("rack r0", "1 uncorrectable ECC error")
    for number in (1, 2, 3):
        gpu = f"GPU 0000:0{number}:00.0 (serial S{number})"
        assert incident["devices"][f"n{number}"] == gpu
        assert f"n{number} {gpu}: 1 uncorrectable" in morning.text
        assert f"n{number}: {gpu}" in morning.sheet("incidents")[0]["devices"]
        assert f"n{number} 0000:0{number}:00.0" in morning.summary
    assert [(row["host"], row["devices"], row["serials"]) for row in morning.sheet("faults")] == [
        ("n1", "0000:01:00.0", "S1"),
        ("n2", "0000:02:00.0", "S2"),
        ("n3", "0000:03:00.0", "S3"),
    ]


def test_no_host_gets_anothers_action_or_warning(tmp_path):
    morning = Morning(tmp_path, 2)
    morning.check("n1", GpuEcc=ecc(1), GpuXid=ecc(3, "Xid 13", "watch", "warn"))
    morning.check("n2", GpuEcc=ecc(2, "no spare rows", "replace"), GpuXid=ecc(4, "Xid 13", "watch", "warn"))
    report = morning.report()
    assert [each["action"] for each in report["faults"]] == ["reset", "replace"]
    assert report["incidents"][0]["message"].startswith("varies by host")
    assert "ECC error Reset the device n2 GPU 0000:02:00.0 (serial S2): no spare rows Replace the part" in morning.text
    assert morning.text.count("Replace the part") == 1
    assert "n2 GPU 0000:04:00.0 (serial S4): Xid 13" in morning.text


@pytest.mark.parametrize(
    ("size", "rails", "expected"),
    [
        (2, [[1], [5]], [(None, "n1"), (None, "n2")]),
        (8, [[1], [2], [3]], [(None, "n1"), (None, "n2"), (None, "n3")]),  # most of a rack
        (6, [[1], [1], [2], [2]], [(None, f"n{number}") for number in range(1, 5)]),
        (4, [[1], [1], [1], [5]], [("leaf switch sw1", "n[1-3]"), (None, "n4")]),
        (4, [[1], [1], [1, 5]], [("leaf switch sw1", "n[1-3]")]),
        (4, [[1, 2]] * 4, [("leaf switches sw[1-2]", "n[1-4]")]),
        (12, [[1]] * 4, [("rack r0", "n[1-4]")]),  # too few for the leaf
    ],
)
def test_known_wiring_decides(tmp_path, size, rails, expected):
    morning = Morning(tmp_path, size)
    morning.cable()
    for host, lost in zip(morning.hosts, rails, strict=False):
        morning.check(host, RdmaLink=down(*lost))
    assert causes(morning.report()) == expected
    assert "leaf-n1" not in morning.text + morning.summary
    assert all(cause in morning.text and cause in morning.summary for cause, __ in expected if cause)


def test_a_leaf_that_serves_few_of_its_groups_hosts_is_blamed(tmp_path):
    morning = Morning(tmp_path, 8, per_rack=8)
    morning.cable(lambda host, rail: "small" if rail == 1 and host <= "n3" else f"sw{rail}")
    for host in ("n1", "n2"):
        morning.check(host, RdmaLink=down(1))
    report = morning.report()
    assert (causes(report), report["incidents"][0]["exposed"]) == ([("leaf switch small", "n[1-2]")], ["n3"])


@pytest.mark.parametrize(
    ("rails", "cause"), [(0, "tier-0 leaf-n1"), (8, "leaf group leaf-n1"), (1, "leaf switch leaf-n1")]
)
def test_only_the_wiring_makes_a_name_a_switch(tmp_path, rails, cause):
    morning = Morning(tmp_path)
    if rails:
        morning.cable(lambda _host, rail: f"sw{rail}" if rails > 1 else "leaf-n1", rails)
    for host in morning.hosts:
        morning.check(host, RdmaLink=Verdict("fault", "an adapter is missing"))
    assert causes(morning.report()) == [(cause, "n[1-4]")]
    assert f"that share {cause}" in morning.text


def test_counts_have_hostlists_and_say_how_they_overlap(tmp_path):
    morning = Morning(tmp_path, 8)
    morning.check("n1", GpuEcc=ecc(1))
    morning.check("n5", GpuEcc=ecc(1))
    morning.check("n2", days_ago=30)
    morning.check("n6", days_ago=30)
    for host in ("n2", "n5"):
        morning.silence(host)
    report = morning.report()
    assert report["counts"]["fault"] == {
        "count": 1,
        "hostlist": "n1",
        "slurm_hostlist": "s1",
        "all": {"count": 2, "hostlist": "n[1,5]", "slurm_hostlist": "s[1,5]"},
    }
    assert [row["also"] for row in morning.sheet("hosts")] == ["", "stale", "", "", "fault", "", "", ""]
    for words in ("1 fault +1 counted as unreachable", "1 stale +1 counted as unreachable", "Stale : 2 hosts"):
        assert words in morning.text
    assert "All 3 hosts n[1-2,5] Copy in Slurm s[1-2,5]" in morning.text
    assert "fault: n1 (in Slurm: s1) fault too, but counted as unreachable: n5 (in Slurm: s5)" in morning.summary
    assert "d (4 of 8 in service, 1 not checked lately)" in morning.text
    assert report["incidents"][0]["short_domains"] == {"d": "4 of 8"}


def asked(morning, answer):
    def execute(_module, _arguments):
        if isinstance(answer, Exception):
            raise answer
        return answer

    run = morning.run()
    run.in_play, run.execute = ["n1", "n2", "n3"], execute
    run.on_each(record_facts)


NO_PYTHON = {
    "failed": True,
    "msg": "The module failed to execute correctly.\nSee stdout/stderr",
    "module_stdout": "/bin/sh: 1: /usr/bin/python3: not found\r\n",
    "module_stderr": "Shared connection to n1 closed.\r\n",
}


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (NO_PYTHON, "/usr/bin/python3: not found"),
        (RackwiseError("Missing sudo password"), "Missing sudo password"),
        (UnreachableError("Warning: added n1\r\nme@n1: Permission denied (publickey)."), "Permission denied"),
    ],
)
def test_a_host_that_answers_with_an_error_is_in_no_outage(tmp_path, answer, words):
    morning = Morning(tmp_path, 8)
    asked(morning, answer)
    assert causes(morning.report()) == [(None, "n1"), (None, "n2"), (None, "n3")]
    for said in (morning.text, morning.summary, morning.sheet("hosts")[0]["error"]):
        assert words in said
        assert "no answer" not in said

    morning.state.write("hosts/n1/silent.json", {"since": "2020-01-01T00:00:00+00:00", "error": words})
    asked(morning, UnreachableError("ssh: connect to host n1 port 22: No route to host"))
    assert load_silence(morning.state, "n1").error is None
    assert causes(morning.report()) == [("rack r0", "n[1-3]")]


def test_a_sheet_that_only_gains_columns_is_no_change(tmp_path):
    morning = Morning(tmp_path)
    morning.check("n1", GpuEcc=ecc(1))
    morning.report()
    for check, is_changed in (("GpuEcc", False), ("GpuXid", True)):
        morning.state.write_text("report-incidents.csv", f'\ufeff"check","scope"\r\n"{check}","host"\r\n')
        morning.report()
        assert morning.result["changed"] == is_changed
