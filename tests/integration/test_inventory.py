"""The inventory plugin and the rolling example, under real Ansible."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from support.playbooks import BIN, Fleet, ansible_environment

EXAMPLES = Path(__file__).parents[2] / "examples"
RACKS = {"a1": "r-1", "b1": "r-2", "a2": "r-1", "b2": "r-2", "b3": "r-2", "c1": "r-3", "gone": "r-3"}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    fleet = Fleet(tmp_path_factory.mktemp("recorded"))
    for name, rack in RACKS.items():
        place = {"rackwise_rack": rack, "rackwise_fabric": [f"leaf-{name[0]}", "spine"]}
        fleet.add(name, *(["h100"] if name == "a1" else []), **place)
    fleet.hosts["a1"] |= {"rackwise_domain": "d1", "rackwise_expect": {"gpu": {"count": 9}}}
    fleet.hosts["gone"] |= {"rackwise_domain": "d1"}
    fleet.run("discover")
    fleet.run("topology")
    fleet.run("health", "--limit", "a1")
    return fleet


@pytest.fixture
def fleet(recorded, tmp_path):
    fleet = Fleet(tmp_path)
    shutil.copytree(recorded.state, fleet.state)
    fleet.hosts = {name: dict(variables) for name, variables in recorded.hosts.items() if name != "gone"}
    return fleet


def configure(fleet, name="rackwise.yml", **options):
    path = fleet.folder / name
    path.write_text(yaml.safe_dump({"plugin": "rackwise.fleet.records", "state_dir": "state", **options}))
    return path


def static(fleet):
    path = fleet.folder / "hosts.json"
    path.write_text(json.dumps({"all": {"vars": fleet.variables, "hosts": fleet.hosts}}))
    return path


class Listing:
    def __init__(self, fleet, *sources):
        done = subprocess.run(
            [BIN / "ansible-inventory", "--list", *(f"--inventory={source}" for source in sources)],
            env=ansible_environment(fleet.folder),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=True,
        )
        data = json.loads(done.stdout, object_hook=lambda each: each.get("__ansible_unsafe", each))
        self.hosts = data.pop("_meta")["hostvars"]
        self.groups = {name: sorted(group["hosts"]) for name, group in data.items() if "hosts" in group}
        self.warnings = " ".join(done.stderr.split())
        assert "DEPRECATION" not in self.warnings


def edit(fleet, name, change):
    data = fleet.stored(name)
    change(data)
    (fleet.state / name).write_text(json.dumps(data))


def test_groups_and_variables_beside_an_inventory(fleet):
    fleet.hosts["new"] = {}
    example = yaml.safe_load((EXAMPLES / "inventory/rackwise.yml").read_text()) | {"state_dir": "state"}
    listing = Listing(fleet, static(fleet), configure(fleet, **example))
    facts = fleet.stored("hosts/a1/facts.json")["facts"]
    driver = facts["rackwise_gpu"]["drivers"]["nvidia"]["version"]
    expected = {
        "rackwise_product_NVIDIA_H100_80GB_HBM3": ["a1"],
        "rackwise_leaf_leaf_a": ["a1", "a2"],
        "rackwise_domain_d1": ["a1"],
        "rackwise_rack_r_2": ["b1", "b2", "b3"],
        "rackwise_rack_r_3": ["c1"],
        "rackwise_health_fault": ["a1"],
        "rackwise_health_unchecked": ["a2", "b1", "b2", "b3", "c1"],
        "rackwise_health_unseen": ["new"],
        "needs_repair": ["a1"],
        f"driver_{driver.replace('.', '_')}": ["a1"],
    }
    assert {name: listing.groups.get(name) for name in expected} == expected
    microarchitecture = re.sub(r"\W", "_", facts["rackwise_cpu"]["microarchitecture"])
    assert "a1" in listing.groups[f"rackwise_microarchitecture_{microarchitecture}"]
    assert listing.hosts.keys() == fleet.hosts.keys()

    variables = listing.hosts["a1"]
    added = variables.keys() - {*fleet.hosts["a1"], *fleet.variables, "ansible_local"}
    assert added == {"rackwise_record", "memory_gib"}
    assert int(variables["memory_gib"]) == facts["rackwise_cpu"]["memory_mib"] // 1024
    assert variables["rackwise_record"]["products"] == {"NVIDIA H100 80GB HBM3": 8}
    assert "GpuCount" in variables["rackwise_record"]["faults"]
    assert len(json.dumps(variables["rackwise_record"])) < 500


@pytest.mark.parametrize("as_folder", [False, True])
def test_the_order_of_sources_does_not_matter(fleet, as_folder):
    folder = fleet.folder / "sources"
    folder.mkdir()
    (folder / "main").write_text("[red]\na1:2222\nb1\n[red:vars]\ncolour=red\n[all:vars]\nsite=north\n")
    options = {"state_dir": "../state", "strict": True, "compose": {"tag": "site ~ colour ~ rackwise_record.rack"}}
    options["groups"] = {"beside_hosts": "inventory_file is search('main$')"}
    listings = []
    for name in ("a.rackwise.yaml", "z.rackwise.yaml"):
        path = configure(fleet, f"sources/{name}", **options)
        listings.append(Listing(fleet, *([folder] if as_folder else sorted(folder.iterdir()))))
        path.unlink()
    first, last = listings
    assert (first.hosts, first.groups) == (last.hosts, last.groups)
    assert first.groups["beside_hosts"] == sorted(first.hosts) == ["a1", "b1"]
    assert (first.hosts["a1"]["tag"], first.hosts["a1"]["ansible_port"]) == ("northredr-1", 2222)


def test_alone_it_has_the_last_fleet_and_an_orphan_stays_out_of_layouts(fleet):
    assert "gone" in (fleet.state / "topology.conf").read_text()
    fleet.run("topology", "-i", configure(fleet, "records.yml"))
    assert "gone" not in (fleet.state / "topology.conf").read_text()
    assert (fleet.state / "hosts/gone/facts.json").exists()
    assert Listing(fleet, configure(fleet)).hosts.keys() == fleet.hosts.keys()
    (fleet.state / "placements.json").unlink()
    assert Listing(fleet, configure(fleet)).hosts.keys() == RACKS.keys()
    assert Listing(fleet, "other,", configure(fleet, add_hosts=True)).hosts.keys() == {*RACKS, "other"}


def test_a_stored_place_is_never_declared_again(fleet):
    del fleet.hosts["c1"]["rackwise_rack"]
    fleet.run("topology", "-i", configure(fleet, include_facts=True))
    assert "rack" not in fleet.stored("placements.json")["placements"]["c1"]
    refused = Listing(fleet, static(fleet), configure(fleet, compose={"rackwise_rack": "rackwise_record.rack"}))
    assert "rackwise_rack declares a place" in refused.warnings


def test_text_in_a_record_stays_text(fleet):
    text = "{{ 6 * 7 }}"
    edit(fleet, "hosts/a2/facts.json", lambda data: data["facts"]["rackwise_cpu"].update(model_name=text))
    edit(fleet, "placements.json", lambda data: data["placements"]["a2"].update(rack=text))
    compose = {"model": "rackwise_cpu.model_name", "joined": "'in ' ~ rackwise_record.rack", "again": "model"}
    source = configure(fleet, compose=compose, include_facts=True, groups={"evaluated": "'42' in model"})
    shown = "{{ model }}|{{ joined }}|{{ rackwise_record.rack }}|{{ rackwise_cpu.model_name }}|{{ again | d(model) }}"
    play = {"hosts": "a2:!evaluated", "gather_facts": False, "tasks": [{"debug": {"msg": shown}}]}
    assert f"{text}|in {text}|{text}|{text}|{text}" in fleet.run([play], "-i", source).output


def test_damaged_files_are_named_and_newer_ones_refused(fleet):
    (fleet.state / "hosts/a1/facts.json").write_text('{"format": 1, "facts": []}')
    (fleet.state / "hosts/a1/health.json").write_text("{")
    (fleet.state / "placements.json").write_text("")
    before = {path: path.read_bytes() for path in fleet.state.rglob("*.json*")}
    listing = Listing(fleet, static(fleet), configure(fleet, include_facts=True))
    for name in ("a1/facts.json", "a1/health.json", "placements.json"):
        assert f"{name} is damaged" in listing.warnings.replace("- ", "-")
    assert listing.groups["rackwise_health_unseen"] == ["a1"]
    assert {path: path.read_bytes() for path in fleet.state.rglob("*.json*")} == before

    edit(fleet, "hosts/c1/facts.json", lambda data: data.update(format=2))
    listing = Listing(fleet, static(fleet), configure(fleet))
    assert "has format 2" in listing.warnings
    assert list(listing.groups) == ["ungrouped"]


def test_strict_refuses_an_expression_that_fails(fleet):
    source = configure(fleet, strict=True, compose={"wrong": "rackwise_cpu.no_such_fact"})
    assert "Could not set wrong for host a1" in Listing(fleet, static(fleet), source).warnings


def roll(fleet, *arguments, **options):
    """The hosts that were worked on, batch by batch."""
    plays = [{"import_playbook": str(EXAMPLES / "rolling.yml")}]
    command = "test {{ inventory_hostname }} != {{ broken | default('none') }}"
    run = fleet.run(plays, "-i", configure(fleet), *arguments, rolling_command=command, **options)
    batches = run.output.split("PLAY [Roll through the racks]")[1:]
    return [sorted(re.findall(r"(?m)^(?:changed|fatal): \[(\w+)\]", batch)) for batch in batches]


def test_rolling_takes_one_rack_at_a_time(fleet):
    fleet.add("rackless")
    assert roll(fleet) == [["a1", "a2"], ["b1", "b2", "b3"], ["c1"]]
    assert roll(fleet, "--limit", "!a1") == [["a2"], ["b1", "b2", "b3"], ["c1"]]
    assert roll(fleet, broken="b2", succeeds=False) == [["a1", "a2"], ["b1", "b2", "b3"]]
    fleet.unplug("a1")
    assert len(roll(fleet, succeeds=False)) == 1
