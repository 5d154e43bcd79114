"""The oldest and the newest ansible-core, and modules on the oldest Python, give what the default versions give."""

import json
import re
import shlex

import pytest
from support.kubernetes_lab import MISSING, node, programs, running_cluster
from support.node import install_tool
from support.playbooks import Fleet, ansible_environment
from support.slurm_lab import NEW, SlurmLab
from support.versions_lab import programs_of, succeed

HOSTS = {"tray": "gb200", "npu": "atom"}
TIME = re.compile(r"\d{4}-?\d\d-?\d\d[T ]\d\d:?\d\d(:?\d\d)?|\b\d{10}\b|\b\d+ min\b")  # or seconds, or an age
# The role must see the play's variables as each host would, for which Ansible has no public interface.
KUBERNETES_PLAY = {
    "hosts": "all",
    "gather_facts": False,
    "vars": {"rackwise_site_labels": {"example.org/from-play": "{{ inventory_hostname }}"}},
    "roles": ["rackwise.fleet.kubernetes"],
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    programs_of("oldest")
    if programs() is None:
        pytest.skip(MISSING)
    with running_cluster(tmp_path_factory.mktemp("kubernetes")) as running:
        yield running


def written(fleet):
    """Each file by name, without the times and folders that differ between any two runs."""
    paths = (path for folder in (fleet.state, fleet.folder / "nodes") for path in folder.rglob("*") if path.is_file())
    return {
        TIME.sub("TIME", str(path.relative_to(fleet.folder))): plain(fleet, path.read_text()).splitlines()
        for path in paths
    }


def plain(fleet, text):
    return TIME.sub("TIME", text.replace(str(fleet.folder), "FOLDER"))


def inventory(fleet):
    """From a folder in which the hosts come after the plugin, which then has to read ahead."""
    source = fleet.folder / "sources"
    source.mkdir()
    (source / "2-hosts.json").write_text(json.dumps({"all": {"hosts": dict.fromkeys(HOSTS)}}))
    # Text, since before 2.19 Ansible makes text of a composed number.
    options = {"compose": {"cores": "rackwise_cpu.cores | string"}, "keyed_groups": [{"key": "rackwise_record.faults"}]}
    options |= {"plugin": "rackwise.fleet.records", "state_dir": "../state", "strict": True}
    (source / "1-rackwise.yml").write_text(json.dumps(options))
    listing = succeed(
        fleet.programs / "ansible-inventory", "--list", "-i", source, env=ansible_environment(fleet.folder)
    )
    groups = json.loads(plain(fleet, listing), object_hook=lambda each: each.get("__ansible_unsafe", each))
    return {"hosts": groups.pop("_meta")["hostvars"], "groups": groups}


def lifetime(fleet, cluster):
    """What each step leaves, from a fleet's first run to a host's retirement."""
    cluster.kubectl("delete", "nodes", "--all")
    cluster.create(*map(node, HOSTS))
    for name, model in HOSTS.items():
        fleet.add(name, model, rackwise_rack="r1", rackwise_fabric=["leaf", "spine"])
    fleet.hosts["tray"]["rackwise_expect"] = {"gpu": {"count": 5}}
    fleet.variables |= {
        "rackwise_features_enabled": True,
        "rackwise_kubernetes_enabled": True,
        "rackwise_kubernetes_kubeconfig": str(cluster.kubeconfig),
        "rackwise_slurm_nodes": True,
        "rackwise_site_labels": {"example.org/cores": {"query": "rackwise_cpu.cores"}},
    }
    steps = {}

    def step(name, *arguments, **extra):
        run = fleet.run(*arguments, **extra)
        steps[name] = {"changed": run.changed, "nodes": cluster.labels(), **written(fleet)}

    step("site", "site")
    # These two roles need systemd, so they are previewed.
    step("preview", "site", "--check", rackwise_labeler_enabled=True, rackwise_health_checks_enabled=True)
    step("health", "health")
    step("report", "report")
    step("kubernetes", [KUBERNETES_PLAY])
    steps["inventory"] = inventory(fleet)
    step("retire", "retire", target="npu")
    return steps


@pytest.fixture(scope="module")
def expected(cluster, tmp_path_factory):
    steps = lifetime(Fleet(tmp_path_factory.mktemp("default")), cluster)
    assert steps["site"]["nodes"]["tray"]["nvidia.com/gpu.count"] == "4"
    assert steps["kubernetes"]["nodes"]["npu"]["example.org/from-play"] == "npu"
    assert steps["inventory"]["groups"]["_GpuCount"] == {"hosts": ["tray"]}
    assert steps["retire"]["nodes"]["npu"] == {}
    return steps


@pytest.mark.parametrize(("ansible", "python"), [("oldest", "python3.8"), ("newest", "python3.13")])
def test_the_playbooks_give_the_same(installed, cluster, expected, ansible, python):
    fleet = installed(ansible)
    fleet.variables["ansible_python_interpreter"] = str(programs_of(python) / "python")
    for name, found in lifetime(fleet, cluster).items():
        assert found == expected[name], name


@pytest.mark.parametrize("ansible", ["oldest", "newest"])
def test_slurm_loads_what_the_role_installs(installed, tmp_path_factory, ansible):
    fleet, nodes = installed(ansible), ["n1", "n2", "n3", "n4"]
    with SlurmLab(NEW, tmp_path_factory.mktemp("slurm")) as lab:
        lab.configure(nodes)
        (lab.folder / "topology.conf").write_text("BlockName=all Nodes=n[1-4]\nBlockSizes=2\n")
        lab.start()
        install_tool(fleet.folder, "python3", f'exec {shlex.join(lab.prefix)} python3 "$@"')
        fleet.hosts = {name: {"rackwise_domain": f"d{index // 2}"} for index, name in enumerate(nodes)}
        fleet.hosts["controller"] = {"ansible_python_interpreter": str(fleet.folder / "python3")}
        fleet.variables |= {"rackwise_slurm_hosts": "n*", "rackwise_slurm_adopt": True}
        play = {"hosts": "controller", "gather_facts": False, "roles": ["rackwise.fleet.slurm"]}
        fleet.run([play], rackwise_slurm_reconfigure=True)
        assert sorted(re.findall(r"Nodes=(\S+)", lab.show_topology())) == ["n[1-2]", "n[3-4]"]


@pytest.mark.parametrize("ansible", ["oldest", "newest"])
def test_the_variables_beside_an_importing_playbook_are_named(installed, ansible):
    fleet = installed(ansible)
    fleet.add("a", "cpu")
    project = fleet.folder / "project"
    (project / "group_vars").mkdir(parents=True)
    (project / "group_vars/all.yml").write_text("rackwise_rack: r1\nansible_connection: local\n")
    (project / "group_vars/ungrouped.yml").write_text("$ANSIBLE_VAULT;1.1;AES256\n00\n")
    (project / "wrapper.yml").write_text("- import_playbook: rackwise.fleet.discover\n")
    text = fleet.run([{"import_playbook": "project/wrapper.yml"}]).text
    assert "group_vars/all.yml (rackwise_rack), group_vars/ungrouped.yml (which can't be read). Move" in text
