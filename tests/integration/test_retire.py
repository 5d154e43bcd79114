"""The retire playbook, on hosts where no unit was installed."""

import json
import os
import shutil

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.install import receipts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.health.helm import record_profile
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.npd_profiles import Profile, Profiles
from support.playbooks import Fleet

pytestmark = pytest.mark.skipif(os.path.exists(receipts.FOLDER), reason="this machine has the roles installed")


def four_hosts(folder):
    fleet = Fleet(folder)
    for number in range(1, 5):
        fleet.add(f"n{number}", rackwise_fabric=["leaf"])
    return fleet


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    fleet = four_hosts(tmp_path_factory.mktemp("labelled"))
    for playbook in ("discover", "topology", "label"):
        fleet.run(playbook)
    return fleet


@pytest.fixture
def fleet(labelled, tmp_path):
    for folder in ("state", "nodes"):
        shutil.copytree(labelled.folder / folder, tmp_path / folder)
    return four_hosts(tmp_path)


def files(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def everything(fleet):
    return files(fleet.state) | files(fleet.folder / "nodes")


def test_living_dead_and_departed_hosts(fleet):
    fleet.unplug("n2")
    del fleet.hosts["n3"]
    (fleet.features("n1") / "theirs").write_text("a=b\n")
    (fleet.state / "hosts/n3/health.json").write_text("damaged")
    state = State(str(fleet.state))
    record_profile(state, Profiles(state, ["n2"]), "n2", Profile(("GpuCount",), 300, 60, "/usr/bin/python3", "/"))
    records = {host: files(fleet.state / "hosts" / host) for host in ("n1", "n2", "n3")}
    before = everything(fleet)
    preview = fleet.run("retire", "--check", "--diff", target="n[1-3]")
    assert "Would do n[1-3]: records moved" in preview.text
    assert everything(fleet) == before

    run = fleet.run("retire", target="n[1-3]")
    for host, record in records.items():
        (archive,) = map(files, (fleet.state / "retired" / host).iterdir())
        assert json.loads(archive.pop("placement.json"))["placement"] == {"fabric": ["leaf"]}
        assert archive == record
    assert os.listdir(fleet.state / "hosts") == list(fleet.stored("placements.json")["placements"]) == ["n4"]
    assert not list(fleet.state.glob("npd/installed/*/n2"))
    assert os.listdir(fleet.features("n1")) == ["theirs"]
    assert all((fleet.features(host) / "00-rackwise-node").exists() for host in ("n2", "n3", "n4"))
    for said in (
        "n1: cleared of our files",
        "n2: any files and units, since there was no answer",
        "n3: any files and units, since the inventory",
        "take n[1-2] out of the inventory",
        "run rackwise.fleet.topology",
    ):
        assert said in run.text


def test_retiring_again_loses_nothing(fleet):
    first = files(fleet.state / "hosts/n1")["facts.json"]
    fleet.run("retire", target="n1")
    after = everything(fleet)
    assert not any(fleet.run("retire", target=["n1"]).changed.values())
    assert everything(fleet) == after

    (fleet.state / "hosts/n1").mkdir()
    (fleet.state / "hosts/n1/facts.json").write_text("returned")
    fleet.hosts.clear()
    fleet.run("retire", target="n1")
    assert [path.read_bytes() for path in sorted(fleet.state.glob("retired/n1/*/facts.json"))] == [first, b"returned"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "name the hosts to retire"),
        (("--limit", "n1", "-e", "target="), "name the hosts to retire"),
        (("-e", "target=all"), "all is a group"),
        (("-e", "target=n1,n*,n7"), "knows n*,n7"),
        (("-e", "target=n1,n2", "--limit", "n2"), "--limit leaves out n1"),
        (("-e", "target=n1,n3"), "n3: its state folder is not that of n1"),
        (("-e", "target=n1,n4"), "has format 2"),
    ],
)
def test_a_refusal_comes_before_any_change(fleet, arguments, cause):
    fleet.hosts["n3"]["rackwise_state_dir"] = str(fleet.folder / "other")
    (fleet.state / "hosts/n4/health.json").write_text('{"format": 2}')
    before = everything(fleet)
    assert cause in fleet.run("retire", *arguments, succeeds=False).text
    assert everything(fleet) == before


def test_what_cannot_be_removed_is_named_and_the_rest_is_done(fleet):
    (fleet.features("n1") / "rackwise-site").mkdir()
    run = fleet.run("retire", target="n1,n2", succeeds=False)
    assert "Left n1: the files in features.d (cannot read" in run.text
    assert os.listdir(fleet.features("n2")) == []
    assert sorted(os.listdir(fleet.state / "retired")) == ["n1", "n2"]
