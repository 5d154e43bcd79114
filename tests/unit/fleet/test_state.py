import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State, escape, host_file

NAMES = ["gpu01", "..", ".", "../x", "a/b", "a%2Fb", "/etc", "fe80::1", "機", "x" * 300, "x" * 301]


def test_host_names_get_distinct_folders():
    assert len(set(map(escape, NAMES))) == len(NAMES)
    assert escape("gpu01.example.org") == "gpu01.example.org"


@pytest.mark.parametrize("name", NAMES)
def test_a_host_name_cannot_steer_its_record(tmp_path, name):
    State(str(tmp_path / "state")).write(host_file(name, "facts.json"), {})
    (record,) = tmp_path.rglob("facts.json")
    assert record.parent.parent == tmp_path / "state/hosts"
