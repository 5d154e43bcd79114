"""A project's own group_vars/ and host_vars/, which Ansible does not give to the playbooks that it imports from us."""

import json
import shutil

import pytest
from support.playbooks import Fleet

LOST = "are not used by the playbooks of rackwise.fleet"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))


def imports(*names):
    return [{"import_playbook": name} for name in names]


@pytest.fixture
def plain(tmp_path):
    """A fleet outside AWX. Its inventory lies in the same folder as a list of plays."""
    fleet = Fleet(tmp_path)
    fleet.add("a", "cpu", rackwise_rack="of-the-inventory")
    return fleet


def test_a_job_names_the_lost_variables_that_it_then_fails_without(awx, fleet):
    awx.project = shutil.copytree(awx.project, fleet.folder / "project")
    files = {
        "group_vars/all.yml": {"rackwise_state_host": fleet.variables.pop("rackwise_state_host"), "theirs": 1},
        "host_vars/r1n2/login.yml": {"ansible_become_password": "hunter2"},
        "host_vars/r3n1.yml": {"rackwise_rack": "rack3"},  # as the inventory has it
        "host_vars/stranger.yml": {"rackwise_rack": "rack9"},
    }
    write(awx.project, files)
    text = awx.job("render.yml", succeeds=False).text
    assert ": group_vars/all.yml (rackwise_state_host), host_vars/r1n2/login.yml (ansible_become_password). " in text
    assert "hunter2" not in text


def test_nested_imports_are_warned_of_once_and_the_inventory_still_decides(plain):
    files = {
        "outer/top.yml": imports("../inner/{{ 'wrapper' }}.yml"),
        "inner/wrapper.yml": imports("rackwise.fleet.topology", "rackwise.fleet.report"),
        "outer/group_vars/all": {"rackwise_serial": 1},
        "inner/host_vars/a.yml": {"rackwise_rack": "of-the-project"},
    }
    write(plain.folder, files)
    text = plain.run(imports("outer/top.yml")).text
    assert text.count(LOST) == 2
    assert "group_vars/all (rackwise_serial)" in text
    assert "host_vars/a.yml (rackwise_rack)" in text
    assert "of-the-inventory" in (plain.state / "placements.json").read_text()


def test_variables_that_apply_get_no_warning(plain):
    """Those beside the inventory, and those of a play that uses our steps itself."""
    write(
        plain.folder, {"host_vars/a.yml": {"rackwise_tool_timeout": 9}, "group_vars/all": {"rackwise_tool_timeout": 8}}
    )
    assert LOST not in plain.run(imports("rackwise.fleet.discover")).text

    play = {"hosts": "all", "gather_facts": False, "tasks": [{"rackwise.fleet.check_variables": {}, "run_once": True}]}
    files = {"top.yml": imports("own.yml"), "own.yml": [play], "group_vars/all": {"rackwise_tool_timeout": 7}}
    write(plain.folder / "project", files)
    assert LOST not in plain.run(imports("project/top.yml")).text
