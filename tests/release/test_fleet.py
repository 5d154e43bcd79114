"""The two versions' playbooks on one small fleet. Each run starts from a state folder that the release left."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from support.playbooks import BIN, Fleet, ansible_environment
from support.release import CHECKOUT, TIME, assert_same

FIRST_DAY = {
    "spines": 2,
    "nodes": [
        {"hosts": "nvl-b[1-2]", "model": "gb200", "rack": "b", "leaves": "b", "clique": 2},
        {"hosts": "nvl-c1", "model": "gb200", "rack": "c", "leaves": "c", "clique": 2},
        {"hosts": "atom1", "model": "atom", "rack": "e", "leaves": "e"},
    ],
    "expect": {"gb200": {"gpu": {"count": 4}, "rdma": {"ports": 4, "rate_gbps": 400}}},
    "troubles": {"dead_leaf": {"leaf": "leaf-b-r3"}, "ecc_error": {"host": "nvl-c1", "gpu": 1}},
}
# A layout made afresh would give the first block's name to the new rack.
SECOND_DAY = {
    **FIRST_DAY,
    "nodes": [{"hosts": "nvl-a1", "model": "gb200", "rack": "a", "leaves": "a", "clique": 1}, *FIRST_DAY["nodes"]],
    "troubles": {
        **FIRST_DAY["troubles"],
        "old_firmware": {"host": "nvl-b2", "adapter": "mlx5_1", "version": "28.39.1002"},
    },
}
TOPOLOGIES = {"fabric": {"kind": "tree", "cluster_default": True}, "nvlink": {"kind": "block"}, "anywhere": "flat"}


class Outcome(NamedTuple):
    folder: Path  # a copy of the state folder and the nodes' features.d
    files: dict
    stats: dict
    changed: dict


def read_files(folder, known_times):
    """Times that the run was handed must stay as they were, so only the others are blanked."""
    files = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        text = TIME.sub(lambda found: found[0] if found[0] in known_times else "now", path.read_text())
        # The page is for people, and tests/browser has it.
        content = {".json": json.loads, ".html": bool}.get(path.suffix, str.splitlines)(text)
        files[str(path.relative_to(folder))] = {"mode": oct(path.stat().st_mode), "content": content}
    return files


def times_in(folder):
    return {time for path in filter(Path.is_file, folder.rglob("*")) for time in TIME.findall(path.read_text())}


class Site(Fleet):
    """The release makes the machines too, so that the input stays fixed while the simulated fleet grows."""

    def __init__(self, folder, release, description):
        super().__init__(folder)
        self.runs = 0
        (folder / "fleet.yml").write_text(json.dumps(description))
        release.python("-m", "examples.simulated_fleet", folder, self.state, "--description", folder / "fleet.yml")
        inventory = yaml.safe_load((folder / "inventory.yml").read_text())["all"]
        self.hosts = inventory["children"]["synthetic"]["hosts"]
        self.variables = {**inventory["vars"], "rackwise_slurm_hosts": "nvl-*", "rackwise_slurm_block_sizes": [2]}

    def outcome(self, version, playbook, start=None, **extra):
        self.runs += 1
        copy, stats = self.folder / f"after{self.runs}", self.folder / f"stats{self.runs}.json"
        shutil.rmtree(self.state, ignore_errors=True)
        if start:
            shutil.copytree(start, self.state)
        self.environment = {
            **version.environment,
            "ANSIBLE_CALLBACK_PLUGINS": str(Path(__file__).with_name("callback_plugins")),
            "SAVED_STATS": str(stats),
        }
        changed = self.run(playbook, **extra).changed
        self.state.rename(copy)
        files = read_files(copy, times_in(start) if start else ())
        return Outcome(copy, files, json.loads(stats.read_text()), changed)


def assert_same_outcome(old, new):
    assert_same({"files": old.files, "stats": old.stats}, {"files": new.files, "stats": new.stats})


@pytest.fixture(scope="module")
def first_site(release, tmp_path_factory):
    return Site(tmp_path_factory.mktemp("first"), release, FIRST_DAY)


@pytest.fixture(scope="module")
def first_day(release, first_site):
    return first_site.outcome(release, "site")


@pytest.fixture(scope="module")
def site(release, tmp_path_factory):
    """A rack has come, an adapter has other firmware, a host is down, and the faulty GPU's tool gives no answer."""
    site = Site(tmp_path_factory.mktemp("second"), release, SECOND_DAY)
    site.unplug("atom1")
    manifest = site.root("nvl-c1") / "commands/manifest.json"
    manifest.write_text(manifest.read_text().replace("</nvidia_smi_log>", ""))
    return site


@pytest.fixture(scope="module")
def second_day(release, site, first_day):
    outcome = site.outcome(release, "site", first_day.folder)
    stored = {name: file["content"] for name, file in outcome.files.items()}
    # The folder holds what only history can give, or the tests below would prove little.
    assert "BlockName=block001 Nodes=nvl-b[1-2]" in stored["topology.conf"]
    assert "28.39.1002" in str(stored["hosts/nvl-b2/changes.json"])
    assert "no good reading since" in stored["hosts/nvl-c1/health.json"]["checks"]["GpuEcc"]["message"]
    assert "hosts/atom1/silent.json" in stored
    return outcome


def test_a_first_run_gives_the_same_files_and_stats(first_site, first_day):
    assert first_day.stats
    assert_same_outcome(first_day, first_site.outcome(CHECKOUT, "site"))


def test_a_changed_fleet_keeps_its_blocks_history_and_known_faults(site, first_day, second_day):
    assert_same_outcome(second_day, site.outcome(CHECKOUT, "site", first_day.folder))


def test_the_upgrade_alone_changes_nothing(site, second_day):
    again = site.outcome(CHECKOUT, "site", second_day.folder)
    assert_same(read_files(second_day.folder, ()), read_files(again.folder, ()))
    assert {host for host, count in again.changed.items() if count} == {"nvl-c1"}  # whose GpuPcie is corrected
    assert set(site.outcome(CHECKOUT, "site", again.folder).changed.values()) == {0}


def test_the_releases_folder_outlasts_a_run_with_part_of_the_fleet(site, second_day):
    partial = site.outcome(CHECKOUT, "topology", second_day.folder, rackwise_fleet_hosts="nvl-a1")
    assert partial.files["topology.conf"] != second_day.files["topology.conf"]
    again = site.outcome(CHECKOUT, "topology", partial.folder)
    assert_same(read_files(second_day.folder, ()), read_files(again.folder, ()))


@pytest.mark.parametrize(
    ("playbook", "variables", "made"),
    [
        ("topology", {}, "topology.conf"),
        ("topology", {"rackwise_slurm_topologies": TOPOLOGIES}, "topology.yaml"),
        ("report", {}, "report.json"),
    ],
    ids=["topology.conf", "topology.yaml", "report"],
)
def test_old_records_alone_give_the_same_files(release, site, second_day, tmp_path, playbook, variables, made):
    start = shutil.copytree(second_day.folder, tmp_path / "start", ignore=shutil.ignore_patterns(made))
    old, new = (site.outcome(version, playbook, start, **variables) for version in (release, CHECKOUT))
    assert made in old.files
    assert_same_outcome(old, new)


def test_the_health_playbook_gives_the_same_verdicts_and_stats(release, site, first_day):
    old, new = (site.outcome(version, "health", first_day.folder, target="nvl-c1") for version in (release, CHECKOUT))
    assert old.stats
    assert_same_outcome(old, new)


def test_the_inventory_plugin_gives_the_same_groups_and_variables(release, second_day, tmp_path):
    config = yaml.safe_load((release.tree / "examples/inventory/rackwise.yml").read_text())
    source = tmp_path / "rackwise.yml"
    source.write_text(json.dumps({**config, "state_dir": str(second_day.folder), "include_facts": True}))

    def listed(version):
        command = [BIN / "ansible-inventory", "-i", source, "--list"]
        environment = {**ansible_environment(tmp_path), **version.environment}
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, check=True)
        return json.loads(done.stdout)

    old = listed(release)
    assert "nvl-c1" in old["needs_repair"]["hosts"]
    assert_same(old, listed(CHECKOUT))


FILTERS = {
    "from_ibnetdiscover": "dump",
    "fabric_placements": "dump | rackwise.fleet.from_ibnetdiscover",
    "node_labels": "ansible_facts",
    "incidents": "{'n1': {'RdmaLink': {'status': 'fault'}}, 'n2': {'RdmaLink': {'status': 'fault'}}}",
    "to_topology_conf": "places | rackwise.fleet.slurm_blocks",
    "to_topology_yaml": "{'fabric': places | rackwise.fleet.slurm_tree}",
}
NEEDED = {"placements": "places", "hosts": "{'nvl-b1': {}}"}


def call_of(documentation):
    """A call that names every option, with its default. The input is placements, unless ``FILTERS`` has another."""
    name, options = documentation["name"], documentation["options"]
    given = [f"{key}={NEEDED.get(key, repr(each.get('default')))}" for key, each in options.items() if key != "_input"]
    return f"{{{{ {FILTERS.get(name, 'places')} | rackwise.fleet.{name}({', '.join(given)}) }}}}"


def test_fact_modules_and_filters_give_the_same_in_a_play_of_ones_own(release, first_site):
    modules = sorted(path.stem for path in release.tree.glob("plugins/modules/*_facts.py"))
    modules.remove("record_facts")  # a step of site
    pages = [yaml.safe_load(path.read_text())["DOCUMENTATION"] for path in release.tree.glob("plugins/filter/*.yml")]
    results = {
        **{name: f"{{{{ {name}.ansible_facts }}}}" for name in modules},
        **{page["name"]: call_of(page) for page in pages},
    }
    tasks = [
        *({f"rackwise.fleet.{name}": {"root": "{{ rackwise_root }}"}, "register": name} for name in modules),
        {"file": {"path": str(first_site.state), "state": "directory"}},
        {"copy": {"content": "{{ results | to_json }}", "dest": str(first_site.state / "results.json")}},
    ]
    variables = {
        "results": results,
        "dump": "{{ lookup('file', rackwise_infiniband_files[0]) }}",
        "places": {f"n{n}": {"fabric": [f"leaf{n // 3}", "spine"], "domain": f"d{n // 3}"} for n in range(1, 6)},
    }
    plays = [{"hosts": "nvl-b1", "gather_facts": False, "vars": variables, "tasks": tasks}]
    old, new = (first_site.outcome(version, plays) for version in (release, CHECKOUT))
    assert all(old.files["results.json"]["content"].values())
    assert_same_outcome(old, new)
