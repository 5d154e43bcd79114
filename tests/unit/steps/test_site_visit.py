"""One visit serves a settled host, and whatever differs still gets its role."""

import json
import shutil
from datetime import UTC, datetime

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps import ahead
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import count_answers, record_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.health import record_health
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.health_role import install_health_checks
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.node_roles import (
    install_labeler,
    publish_features,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.site_visit import due_roles
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.task import UnreachableError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.topology import plan_topology
from support.engine import PretendRun, machine

ROLES = {"labeler": install_labeler, "features": publish_features, "health_checks": install_health_checks}
SITE = {"__rackwise_in_site": True, **{f"{role}_enabled": True for role in ROLES}}
VISIT = ["node_visit"]


class Site:
    """Tests watch the second host, since the first settled one of each run renews the Helm values."""

    def __init__(self, folder):
        self.folder, self.installed = folder, {}
        self.hosts = {name: machine(folder, name, rack="r1") for name in ("first", "n2")}
        self.run()

    def start(self, **given):
        run = PretendRun(self.folder, self.hosts, given={**SITE, **given})
        run.installed = self.installed
        return run

    def run(self, meanwhile=lambda: None, **given):
        """The roles that were applied to n2, and the modules that ran there."""
        run = self.start(**given)
        self.facts = run.on_each(record_facts)["n2"]["ansible_facts"]
        run.once(count_answers)
        run.once(plan_topology)
        meanwhile()
        self.due = {host: due_roles(run.task(host)) for host in self.hosts}
        results = [run.task(host).run(ROLES[role]) for host, roles in self.due.items() for role in roles]
        assert not [each for each in (*results, *run.on_each(record_health).values()) if each.get("failed")]
        return self.due["n2"], [module for host, module, __ in run.modules if host == "n2"]


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def test_a_settled_host_gets_one_module_and_no_role(site):
    assert site.run() == ([], VISIT)
    assert site.due["first"] == ["health_checks"]


@pytest.mark.parametrize(
    ("module", "roles"),
    [
        ("labeler_service", ["labeler", "features"]),
        ("feature_files", ["features"]),
        ("health_service", ["health_checks"]),
    ],
)
def test_what_differs_on_the_node_is_mended_before_the_checks_run(site, module, roles):
    del site.installed["n2", module]
    applied, modules = site.run()
    assert (applied, modules[:2], modules[-1]) == (roles, ["node_visit", module], "health_info")
    assert site.run() == ([], VISIT)


@pytest.mark.parametrize(
    ("change", "roles"),
    [
        ({"labeler_interval": 15}, ["labeler", "features"]),
        ({"labeler_state": "absent"}, ["labeler", "features"]),
        ({"site_labels": {"example.org/owner": "physics"}}, ["features"]),
        ({"features_state": "absent"}, ["features"]),
        ({"expect": {"gpu": {"count": 8}}}, ["health_checks"]),
        ({"health_checks_state": "absent"}, ["health_checks"]),
        ({"health_helm_python": "/opt/python"}, ["health_checks"]),  # which only the control node's files hold
    ],
)
def test_a_changed_variable_gets_its_role_once(site, change, roles):
    site.hosts["n2"] |= change
    assert site.run()[0] == roles
    assert site.run() == ([], VISIT)


def test_a_place_that_this_run_finds_reaches_the_node(site):
    site.hosts["n2"]["domain"] = "elsewhere"
    assert site.run() == (["features", "health_checks"], [*VISIT, "feature_files", "health_service", "health_info"])
    assert "elsewhere" in site.installed["n2", "feature_files"]["files"]["rackwise-topology"].values()


def test_new_hardware_gets_new_labels_and_then_new_verdicts(site, tmp_path):
    shutil.rmtree(site.hosts["n2"]["root"])
    machine(tmp_path, "n2", "h100")
    applied, modules = site.run()
    assert applied[:2] == ["labeler", "features"]
    assert (modules[1:3], modules[-1]) == (["labeler_service", "feature_files"], "health_info")
    assert site.installed["n2", "feature_files"]["files"]["00-rackwise-node"]["nvidia.com/gpu.count"] == "8"
    assert site.run() == ([], VISIT)


def test_hardware_that_an_earlier_discovery_saw_still_reaches_the_labeler(site, tmp_path):
    shutil.rmtree(site.hosts["n2"]["root"])
    machine(tmp_path, "n2", "h100")
    site.start(__rackwise_in_site=False).on_each(record_facts)
    assert site.run()[0][0] == "labeler"
    assert site.installed["n2", "labeler_service"]["labels"]["nvidia.com/gpu.count"] == "8"


def test_a_host_that_is_lost_in_a_role_has_no_verdicts_from_before(site):
    run = site.start()
    run.on_each(record_facts)
    run.hosts["n2"]["site_labels"] = {"example.org/owner": "physics"}
    run.down.add("n2")
    for step in (publish_features, record_health):
        with pytest.raises(UnreachableError):
            run.task("n2").run(step)


def test_the_visits_verdicts_are_dated_by_the_visit(site, monkeypatch):
    monkeypatch.setattr(ahead, "now", lambda: datetime(2020, 1, 2, tzinfo=UTC))
    assert site.run() == ([], VISIT)
    assert json.loads((site.folder / "state/hosts/n2/health.json").read_text())["seen"].startswith("2020-01-02")


def test_the_helm_values_do_not_hang_on_a_host_that_gets_another_role(site):
    del site.installed["first", "labeler_service"]
    assert site.run()[0] == ["health_checks"]


def test_a_removal_is_not_sent_the_archives_address(site):
    run = site.start(health_checks_state="absent", health_npd_archive="https://mirror.example/npd.tar.gz")
    run.task("n2").run(install_health_checks)
    assert "mirror" not in repr(run.modules)


def test_a_variable_that_changes_during_the_run_gets_its_role(site):
    assert site.run(lambda: site.hosts["n2"].update(labeler_interval=15))[0] == ["labeler", "features"]


def test_a_label_that_changes_during_the_run_gets_its_role(site):
    assert site.run(lambda: site.hosts["n2"].update(site_labels={"example.org/gpus": "4"}))[0] == ["features"]


def test_the_visits_verdicts_do_not_replace_later_ones_of_another_job(site):
    record = site.folder / "state/hosts/n2/health.json"
    record.write_text(record.read_text().replace('"seen": "20', '"seen": "19'))
    other = site.start(__rackwise_in_site=False)
    assert site.run(lambda: other.on_each(record_health)) == (
        [],
        [*VISIT, "health_info"],
    )


def test_a_role_outside_site_asks_the_node_itself(site):
    run = site.start()
    run.on_each(record_facts)
    run.given["__rackwise_in_site"] = False
    run.task("n2").run(install_labeler)
    assert run.modules[-1][:2] == ("n2", "labeler_service")


@pytest.mark.parametrize(
    ("tags", "asked"),
    [
        ({"ansible_run_tags": ["discover"]}, []),
        ({"ansible_run_tags": ["discover", "health"]}, ["health_service", "health_info"]),
        ({"ansible_run_tags": ["all"], "ansible_skip_tags": ["health"]}, ["labeler_service", "feature_files"]),
    ],
)
def test_nothing_is_asked_for_what_the_tags_leave_out(site, tags, asked):
    run = site.start(**tags)
    run.on_each(record_facts)
    assert list(run.modules[-1][2].get("ahead", ())) == asked


def test_facts_stay_in_memory_unless_that_is_turned_off(site):
    assert site.facts["rackwise_gpu"]["devices"]
    assert site.run(keep_facts=False) == ([], VISIT)
    assert site.facts == {}


def test_facts_from_a_cache_are_renewed_all_the_same(site):
    site.run(keep_facts=False, ansible_facts={"rackwise_gpu": {"devices": []}})
    assert site.facts.keys() == {"rackwise_gpu"}
    assert site.facts["rackwise_gpu"]["devices"]
