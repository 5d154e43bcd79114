from datetime import timedelta

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.changes import changes_since
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State


def test_discovery_records_a_swap_once_and_check_mode_does_not(fleet):
    fleet.add("n1")
    fleet.run("discover")
    (fleet.root("n1") / "sys/class/infiniband/mlx5_0/node_guid").write_text("0000:0000:0000:0777\n")
    fleet.run("discover", "--check")
    assert not (fleet.state / "hosts/n1/changes.json").exists()

    assert [fleet.run("discover").changed["n1"] for __ in range(2)] == [1, 0]
    changes = changes_since(State(str(fleet.state)), ["n1"], now() - timedelta(days=1))
    assert [each[2:5] for each in changes] == [("swapped", "NIC 0000:0b:00.0", "0000:0000:0000:0777")]
