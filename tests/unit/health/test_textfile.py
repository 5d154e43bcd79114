"""The metrics of a pass. Prometheus's own programs read them in tests/integration/test_promtool.py."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.textfile import write_textfile
from support.reports import GPU, NIC, PASS, UNKNOWN, fault, report


@pytest.fixture
def series(tmp_path):
    def written(of, name):
        path = tmp_path / "collector/rackwise.prom"
        write_textfile(str(path), of)
        lines = path.read_text().splitlines()
        return [
            line.removeprefix(f"rackwise_health_{name}") for line in lines if line.startswith(f"rackwise_health_{name}")
        ]

    return written


def test_unknown_is_a_status_of_its_own(series):
    lines = series(report(GpuEcc=UNKNOWN), "check_status")
    assert [line for line in lines if not line.endswith(" 0")] == ['{check="GpuEcc",status="unknown"} 1']
    assert len(lines) == 5


def test_the_pass_and_the_modes_are_given(series):
    checked = report(GpuEcc=PASS, GpuXid=fault(mode="report-only"))
    assert series(checked, "last_run_timestamp_seconds") == [" 1800000000.5"]
    assert series(checked, "interval_seconds") == [" 300"]
    assert series(checked, "duration_seconds") == [" 1.25"]
    assert series(checked, "check_info") == [
        '{check="GpuEcc",mode="enforcing"} 1',
        '{check="GpuXid",mode="report-only"} 1',
    ]


def test_a_fault_has_its_devices_its_action_and_the_nodes_labels(series):
    checked = report({"fabric.topograph.run/tier-0": "leaf1"}, RdmaLink=fault(NIC), GpuCount=fault(), GpuEcc=PASS)
    common = 'mode="enforcing",action="reset",label_fabric_topograph_run_tier_0="leaf1"'
    device = 'device_kind="nic",device_address="0000:53:00.0",device_name="mlx5_3",device_port="1"'
    assert series(checked, "fault") == [f'{{check="RdmaLink",{common},{device}}} 1', f'{{check="GpuCount",{common}}} 1']


def test_labels_whose_names_come_out_alike_stay_apart(series):
    (line,) = series(report({"a/b": "2", "a.b": "1", "a_b_2": "3"}, GpuCount=fault()), "fault")
    assert 'label_a_b="1",label_a_b_2="2",label_a_b_2_2="3"' in line


def test_a_recovery_leaves_one_readable_file_without_the_fault(series, tmp_path):
    assert series(report(GpuEcc=fault(GPU)), "fault")
    assert series(report(GpuEcc=PASS), "fault") == []
    assert [(path.name, path.stat().st_mode & 0o777) for path in (tmp_path / "collector").iterdir()] == [
        ("rackwise.prom", 0o644)
    ]


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    with pytest.raises(RackwiseError, match=f"cannot write {tmp_path}"):
        write_textfile(str(tmp_path), report())
