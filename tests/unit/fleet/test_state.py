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


def test_check_mode_reads_its_own_writes_and_leaves_the_folder_alone(tmp_path):
    folder, overlay = str(tmp_path / "state"), str(tmp_path / "overlay")
    real = State(folder, overlay=overlay)
    for name in ("a/kept", "a/changed", "a/removed"):
        real.write_text(name, "old")
    first, later = (State(folder, check_mode=True, overlay=overlay) for __ in range(2))
    for name, text in {"a/changed": "new", "a/removed": None, "a/added": "new"}.items():
        first.write_text(name, text)
    assert {name: later.text(f"a/{name}") for name in later.names_in("a")} == {
        "added": "new",
        "changed": "new",
        "kept": "old",
    }
    assert later.text("a/removed") is None
    assert {name: real.text(f"a/{name}") for name in real.names_in("a")} == dict.fromkeys(
        ["changed", "kept", "removed"], "old"
    )
    real.write_text("a/changed", "real")
    assert later.text("a/changed") == "real"
