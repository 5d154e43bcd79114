"""What Ansible's users expect of any playbook: tags, strategies, INI files, lookups and output worth reading."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from support.playbooks import BIN, ansible_environment

TOP = Path(__file__).parents[2]
TAGS = ["discover", "health", "kubernetes", "labels", "report", "slurm", "topology"]


@pytest.fixture
def trays(fleet):
    fleet.variables["rackwise_slurm_block_sizes"] = [2]
    for name in ("n1", "n2"):
        fleet.add(name, "gb200", rackwise_rack="r1")
    return fleet


def stored(fleet):
    return {path.name for path in fleet.state.rglob("*") if path.is_file()}


def test_a_default_run_skips_nothing_and_ends_with_its_summary(trays):
    output = trays.run("site", "--check", "--diff").output
    assert "skipping" not in output
    assert re.findall(r"(?m)^\+\+\+ after: (.*)", output) == [f"{trays.state}/topology.conf"]
    last = output.rpartition("TASK [")[2]
    assert last.startswith("Summary]")
    titles = re.findall(r"(?m)^([A-Z][a-z]+) ", last)
    assert titles == ["Hosts", "Hardware", "Domains", "Slurm", "Labels", "Health", "Capacity", "Report"]


def test_each_tag_works_alone(trays):
    listed = re.findall(r"TASK TAGS: \[(.*)\]", trays.run("site", "--list-tags").output)
    assert sorted(set(", ".join(listed).split(", ")) - {"always", "never"}) == TAGS
    trays.variables["rackwise_features_enabled"] = True
    for tags, new in (
        ("slurm,kubernetes", set()),
        ("health", {"health.json"}),
        ("discover", {"facts.json", "labels.json"}),
        ("topology", {"placements.json", "topology-labels.json", "graph.json", "topology.conf", "default.json"}),
    ):
        before = stored(trays)
        trays.run("site", "--tags", tags)
        assert stored(trays) - before == new, tags
    assert not trays.features("n1").exists()
    trays.run("site", "--tags", "labels")
    assert "xclr.topology.nvidia.com/sub-domain" in trays.labels("n1", "rackwise-topology")
    assert "report.html" not in stored(trays)
    assert "2 healthy" in trays.run("site", "--tags", "report").text


def test_a_dead_host_ends_nothing_under_the_free_strategy_and_fatal_errors(trays):
    trays.hosts = {"dead": {}, **trays.hosts}
    trays.unplug("dead")
    trays.environment = {"ANSIBLE_STRATEGY": "free", "ANSIBLE_ANY_ERRORS_FATAL": "true"}
    run = trays.run("site", rackwise_features_enabled=True)
    assert "BlockName=block001 Nodes=n[1-2]" in (trays.state / "topology.conf").read_text()
    assert (run.output.count("Hardware "), "WARNING" in run.output) == (1, False)
    assert "1 gave no answer: dead" in run.text
    (trays.features("n2") / "00-rackwise-node").unlink()
    trays.run("label", rackwise_serial=1)
    assert trays.labels("n2", "00-rackwise-node")["nvidia.com/gpu.count"] == "4"


@pytest.mark.parametrize("task", ["Publish the counts", "Apply the roles", "Write the report"])
def test_a_run_can_start_at_any_task(trays, task):
    assert "2 unseen" in trays.run("site", "--start-at-task", task, "--skip-tags", "health", "--check").text


def test_a_network_device_is_skipped_by_name(trays):
    """Its connection plugin is not even installed. Being first, it also stands in for the controller."""
    trays.hosts = {"leaf1": {"ansible_connection": "ansible.netcommon.network_cli"}, **trays.hosts}
    assert "1 network device skipped: leaf1" in trays.run("site", rackwise_features_enabled=True).text
    trays.run("label")
    assert sorted(path.name for path in (trays.state / "hosts").iterdir()) == ["n1", "n2"]
    assert sorted(path.name for path in (trays.folder / "nodes").iterdir()) == ["n1", "n2"]
    assert list(trays.stored("placements.json")["placements"]) == ["n1", "n2"]


def test_lists_work_in_an_ini_inventory_and_on_the_command_line(fleet):
    (fleet.folder / "hosts.ini").write_text(
        "login\n[gpu]\nn[1:4]\n[gpu:vars]\nrackwise_domain=d1\nrackwise_fabric=[leaf1, spine1]\n"
        "rackwise_slurm_block_sizes=[2,8]\nrackwise_slurm_blocksizes=3\nRACKWISE_RACK=r1\n"
    )
    run = fleet.run("topology", "-i", fleet.folder / "hosts.ini", "--limit", "login")
    assert "BlockSizes=2,8" in (fleet.state / "topology.conf").read_text()
    assert fleet.stored("placements.json")["placements"]["n1"]["fabric"] == ["leaf1", "spine1"]
    assert re.findall(r"did you mean (\w+)", run.text) == ["rackwise_rack", "rackwise_slurm_block_sizes"]
    fleet.run("topology", "-i", fleet.folder / "hosts.ini", "-e", "rackwise_slurm_block_sizes=[4,16]")
    assert "BlockSizes=4,16" in (fleet.state / "topology.conf").read_text()


@pytest.mark.parametrize(("rack", "warns"), [("010", True), ('"010"', False), ("10", False)])
def test_racks_that_yaml_made_one_number_are_to_be_quoted(fleet, rack, warns):
    (fleet.folder / "racks.yml").write_text(
        f"all:\n  hosts:\n    a: {{rackwise_rack: {rack}}}\n    b: {{rackwise_rack: 8}}\n"
    )
    run = fleet.run("topology", "-i", fleet.folder / "racks.yml")
    assert ("rackwise_rack is a number on a, and YAML reads both 010 and 8 as 8" in run.text) == warns
    assert ("WARNING" in run.text) == warns


def test_a_number_is_noticed_in_a_list_and_behind_a_template(fleet):
    (fleet.folder / "racks.yml").write_text(
        "all:\n  hosts:\n    a:\n      row: 010\n      rackwise_rack: '{{ row }}'\n      rackwise_fabric: [010, s]\n"
    )
    run = fleet.run("topology", "-i", fleet.folder / "racks.yml")
    assert re.findall(r"rackwise_(\w+) is a number on a", run.text) == ["rack", "fabric"]


def test_batches_can_be_typed_as_a_list(trays):
    trays.add("n3")
    output = trays.run("site", "--tags", "labels", "-e", "rackwise_serial=[1,2]").output
    assert output.count("PLAY [Apply the roles") == 2
    assert output.count("TASK [Offer the tags") == 1


def test_a_role_warns_of_a_misspelt_name(trays):
    play = {
        "hosts": "all",
        "gather_facts": False,
        "roles": [{"role": "rackwise.fleet.features", "vars": {"rackwise_label_set": []}}],
    }
    assert trays.run([play]).text.count("did you mean rackwise_label_sets?") == 1
    assert "did you mean" in trays.run([play], rackwise_strict_variables=True, succeeds=False).text


@pytest.mark.parametrize("mode", [["--check"], []], ids=["check", "real"])
def test_the_lookup_gives_what_the_filters_take(trays, mode):
    def records(term, more=""):
        return f"lookup('rackwise.fleet.records', '{term}'{more})"

    own = ", host=inventory_hostname"
    claims = [
        f"{records('placements')}.n2.rack == 'r1'",
        f"({records('placements')} | rackwise.fleet.slurm_blocks([2])).blocks == {records('layout')}.blocks",
        f"'Nodes=n[1-2]' in {records('layout')} | rackwise.fleet.to_topology_conf",
        f"({records('facts', own)} | rackwise.fleet.node_labels)['nvidia.com/gpu.count'] == '4'",
        f"{records('verdicts', own)}.GpuEcc.status == 'pass'",
        f"{records('expect', own)}.gpu.count == 4",
        f"{records('labels', own)}['nvidia.com/gpu.count'] == '4'",
        f"'xclr.topology.nvidia.com/domain' in {records('labels', own)}",
    ]
    play = {"hosts": "n1", "gather_facts": False, "tasks": [{"ansible.builtin.assert": {"that": claims}}]}
    assert (
        "All assertions passed"
        in trays.run([{"ansible.builtin.import_playbook": "rackwise.fleet.site"}, play], *mode).text
    )


def test_the_steps_are_listed_as_internal(tmp_path):
    command = [BIN / "ansible-doc", "--json", "--list", "rackwise.fleet"]
    listed = json.loads(subprocess.check_output(command, env=ansible_environment(tmp_path), stdin=subprocess.DEVNULL))
    internal = {name.rpartition(".")[2] for name, text in listed.items() if text.startswith("Internal")}
    assert internal == {path.stem for path in (TOP / "plugins/action").glob("*.py")}
