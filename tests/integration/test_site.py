import json
import re
import shutil
import sys

import pytest
from support.node import install_tool

from examples.simulated_fleet.adapters import adapter_guid
from examples.simulated_fleet.machine import Machine

DOMAIN = "5e1f0000-0000-4000-8000-000000000001.32766"


def blocks(fleet):
    return re.findall(r"(?m)^BlockName=\S+(?: Nodes=(\S+))?$", (fleet.state / "topology.conf").read_text())


@pytest.fixture
def racks(fleet):
    fleet.variables["rackwise_slurm_block_sizes"] = [2, 8]
    for rack in (1, 3):
        for tray in (1, 2):
            fleet.add(f"r{rack}n{tray}", "gb200", rackwise_rack=f"rack{rack}")
    return fleet


def test_a_first_run_only_proposes_and_enabling_a_role_applies_it(racks):
    racks.add("cpu")
    run = racks.run("site")
    assert not (racks.folder / "nodes").exists()
    assert blocks(racks) == ["r1n[1-2]", "", "r3n[1-2]", ""]
    assert racks.stored("hosts/r1n1/labels.json")["files"]["00-rackwise-node"]["nvidia.com/gpu.count"] == "4"
    assert all(json.loads(path.read_text())["format"] == 1 for path in racks.state.rglob("*.json"))
    assert re.search(r"Hosts +5 in the fleet.*Hardware +4 with 4 x NVIDIA GB200.*Slurm +4 blocks", run.text)

    racks.hosts["r3n1"]["rackwise_features_enabled"] = "yes"
    racks.run("site")
    assert [path.name for path in (racks.folder / "nodes").iterdir()] == ["r3n1"]
    labels = racks.labels("r3n1", "rackwise-topology")
    assert labels["network.topology.nvidia.com/accelerator"] == DOMAIN
    assert labels["xclr.topology.nvidia.com/sub-domain"] == f"{DOMAIN}.rack3"
    assert set(racks.run("site").changed.values()) == {0}


def test_check_mode_previews_and_writes_nothing(racks):
    run = racks.run("site", "--check", "--diff", rackwise_features_enabled=True)
    assert "+BlockName=block001 Nodes=r1n[1-2]" in run.output
    assert f"+xclr.topology.nvidia.com/sub-domain={DOMAIN}.rack3" in run.output
    assert not racks.state.exists()
    assert not (racks.folder / "nodes").exists()


def test_partial_runs_drop_no_host(racks):
    racks.run("site")
    whole = (racks.state / "topology.conf").read_text()
    for arguments in (["--limit", "r3n2"], ["-e", "target=r1n1"]):
        assert "3 from records" in racks.run("site", *arguments).text
        assert (racks.state / "topology.conf").read_text() == whole

    racks.unplug("r1n1")
    (racks.root("r1n2") / "commands/manifest.json").unlink()
    (racks.state / "hosts/r3n1/facts.json").write_text("{")
    run = racks.run("site", "--limit", "!r3n1", rackwise_features_enabled=True)
    assert (racks.state / "topology.conf").read_text() == whole
    assert "1 gave no answer: r1n1" in run.text
    assert "r3n1/facts.json is damaged" in run.text

    del racks.hosts["r3n2"]
    assert "left topology.conf: r3n2" in racks.run("topology").text


def test_inventory_variables_place_hosts_that_were_never_reached(fleet):
    for number in range(1, 5):
        fleet.hosts[f"n{number}.example.org"] = {"rackwise_domain": 1 + number // 3}
    fleet.variables["rackwise_slurm_name"] = "{{ inventory_hostname_short }}"
    fleet.run("topology", "-e", "rackwise_slurm_block_sizes=2,4")
    assert blocks(fleet) == ["n[1-2]", "n[3-4]"]


def test_a_fleet_without_domains_is_no_error(fleet):
    fleet.add("cpu")
    assert "no topology.conf" in fleet.run("site").text
    assert not (fleet.state / "topology.conf").exists()


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        (
            {"rackwise_site_labels": {"x": {"query": "rackwise_gpu.onbus"}}},
            "b: rackwise_site_labels[x]: there is no fact",
        ),
        ({"rackwise_label_sets": ["nvdia"]}, "b: rackwise_label_sets: unknown label set"),
        ({"rackwise_rack": "{{ no_such_variable }}"}, "b: rackwise_rack:"),
        ({"rackwise_features_dir": "features.d"}, "b: rackwise_features_dir: expected an absolute path"),
        (
            {"rackwise_site_labels": {"xclr.topology.nvidia.com/domain": "x"}},
            "in rackwise_site_labels, and is also domain",
        ),
        ({"rackwise_slurm_name": "a"}, "rackwise_slurm_name: both a and b"),
    ],
)
def test_one_hosts_bad_variable_stops_the_run_before_anything_is_written(fleet, variables, cause):
    fleet.add("a")
    fleet.add("b", **variables)
    assert cause in fleet.run("site", succeeds=False, rackwise_features_enabled=True).text
    assert not fleet.state.exists()
    assert not (fleet.folder / "nodes").exists()


def test_impossible_block_sizes_are_refused_before_anything_is_written(fleet):
    fleet.add("a")
    assert "rackwise_slurm_block_sizes" in fleet.run("site", succeeds=False, rackwise_slurm_block_sizes=[4, 12]).text
    assert not fleet.state.exists()


def test_damaged_records_are_set_aside_and_newer_ones_refused(fleet):
    fleet.add("a")
    record = fleet.state / "hosts/a/facts.json"
    record.parent.mkdir(parents=True)
    record.write_text("damaged")
    assert "facts.json is damaged" in fleet.run("discover").text
    assert record.with_name("facts.json.damaged").read_text() == "damaged"

    shutil.rmtree(fleet.root("a") / "sys/class/infiniband")
    assert fleet.run("discover").changed == {"a": 1}

    record.write_text('{"format": 2}')
    assert "has format 2" in fleet.run("discover", succeeds=False).text
    assert record.read_text() == '{"format": 2}'


def test_a_tray_that_lost_its_gpus_keeps_its_domain_until_it_is_forgotten(fleet):
    for name in ("a", "b"):
        fleet.add(name, "gb200")
    fleet.run("site")
    shutil.rmtree(fleet.root("b"))
    fleet.add("b", "cpu")
    assert "no GPU is left on b" in fleet.run("site").text
    assert blocks(fleet) == ["a,b"]
    fleet.run("topology", rackwise_topology_forget="b")
    assert blocks(fleet) == ["a"]


def test_a_fleet_without_domains_is_proposed_a_tree(fleet):
    fleet.hosts = {"n1": {"rackwise_fabric": "leaf1,spine"}, "n2": {"rackwise_fabric": ["leaf2", "spine"]}, "n3": {}}
    assert re.search(r"Notes .*n3", fleet.run("topology").text)
    assert "SwitchName=spine Switches=leaf[1-2]" in (fleet.state / "topology.conf").read_text()
    assert {"source": "switch:leaf1", "target": "switch:spine"} in fleet.stored("graph.json")["edges"]


def test_an_authoritative_label_gives_the_domain_and_silences_ours(fleet):
    fleet.add("a", "gb200", rackwise_rack="r1", rackwise_domain="ignored", rackwise_fabric=["leaf"])
    fleet.add("b", "cpu", rackwise_rack="r1", rackwise_domain="own")
    fleet.variables |= {"rackwise_topology_label_authority": "nvidia.com/gpu.clique", "rackwise_features_enabled": True}
    fleet.run("site", rackwise_topology_label_schemes=["topograph"])
    assert fleet.labels("a", "rackwise-topology") == {"fabric.topograph.run/tier-0": "leaf"}
    assert fleet.labels("b", "rackwise-topology")["accelerator.topograph.run/sub-domain"] == "own.r1"
    assert fleet.stored("placements.json")["placements"]["a"]["domain"] == DOMAIN


def test_one_scan_of_the_fabric_serves_hosts_that_run_side_by_side(fleet, tmp_path):
    leaf = '"S-0000000000000009"'
    stanzas = [f'Switch 8 {leaf} # "leaf1" base port 0 lid 9 lmc 0\n']
    for number in range(1, 5):
        fleet.add(f"n{number}")
        shutil.rmtree(fleet.root(f"n{number}") / "commands")
        guid = adapter_guid(Machine(f"n{number}"), "mlx5_0")
        stanzas[0] += f'[{number}] "H-{guid:016x}"[1]({guid:x}) # "unset" lid {number} 4xNDR\n'
        stanzas.append(f'Ca 1 "H-{guid:016x}" # "unset"\n[1]({guid:x}) {leaf}[{number}] # lid {number} lmc 0 "leaf1"\n')
    (tmp_path / "dump").write_text("\n".join(stanzas))
    install_tool(tmp_path, "ibnetdiscover", f"echo >> {tmp_path}/scans; cat {tmp_path}/dump")
    install_tool(tmp_path, "python", f'PATH={tmp_path}:$PATH exec {sys.executable} "$@"')
    fleet.variables |= {"rackwise_infiniband_scan": True, "ansible_python_interpreter": str(tmp_path / "python")}
    assert re.search(r"\+SwitchName=\S+ Nodes=n\[1-4\]", fleet.run("site", "--check", "--diff").output)
    assert not fleet.state.exists()
    (tmp_path / "scans").unlink()
    assert re.findall(r"\[WARNING.*", fleet.run("site").output) == []
    assert (tmp_path / "scans").read_text() == "\n"
    assert re.search(r"SwitchName=\S+ Nodes=n\[1-4\]", (fleet.state / "topology.conf").read_text())
    assert set(fleet.run("site").changed.values()) == {0}
