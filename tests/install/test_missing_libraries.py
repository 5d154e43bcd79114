"""A controller that has ansible-core and nothing else."""

import archspec.cpu
import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.libraries import target_table
from support.versions_lab import TOP

# What makes the collection need each library.
USES = {
    "archspec": {"rackwise_label_sets": ["archspec"]},
    "jmespath": {"rackwise_site_labels": {"example.org/cores": {"query": "rackwise_cpu.cores"}}},
    "kubernetes": {"rackwise_kubernetes_enabled": True},
    "netaddr": {},
}


@pytest.fixture
def fleet(installed):
    fleet = installed("bare")
    fleet.add("a", "h100", rackwise_rack="r1", rackwise_fabric=["leaf"])
    fleet.variables |= {
        "rackwise_label_sets": ["nvidia", "nfd", "rackwise"],
        "rackwise_site_labels": {"example.org/fixed": "value"},
        "rackwise_features_enabled": True,
    }
    return fleet


def name_a_kubeconfig(fleet):
    (fleet.folder / "kubeconfig").touch()
    fleet.variables["rackwise_kubernetes_kubeconfig"] = str(fleet.folder / "kubeconfig")


def advice(fleet, library):
    return f"{fleet.programs}/python -m pip install {library}"


def test_no_library_is_needed_until_it_is_used(fleet):
    assert "WARNING" not in fleet.run("site").output
    assert fleet.labels("a", "rackwise-site") == {"example.org/fixed": "value"}


def test_without_its_library_a_cluster_costs_the_report_only_its_view(fleet):
    name_a_kubeconfig(fleet)
    assert advice(fleet, "kubernetes") in fleet.run("report").text
    assert fleet.stored("report.json")["hosts"][0]["kubernetes"]["state"] == "unknown"


@pytest.mark.parametrize("library", USES)
def test_a_missing_library_is_named_with_its_command(fleet, library):
    fleet.variables |= USES[library]
    if library == "kubernetes":
        name_a_kubeconfig(fleet)
    run = fleet.run("accept" if library == "netaddr" else "site", succeeds=False)
    assert advice(fleet, library) in run.text
    assert run.text.count("-m pip install") == run.text.count(advice(fleet, library))
    assert "Traceback" not in run.text


def test_the_program_needs_archspec_whatever_the_label_sets(fleet):
    run = fleet.run(
        [{"hosts": "all", "gather_facts": False, "roles": ["rackwise.fleet.labeler"]}], "--check", succeeds=False
    )
    assert "building the rackwise program needs" in run.text
    assert advice(fleet, "archspec") in run.text


def test_an_old_archspec_is_named(monkeypatch):
    monkeypatch.delattr(archspec.cpu.TARGETS["aarch64"], "cpu_part")
    with pytest.raises(RackwiseError, match=r"archspec 0\.2\.5 or later"):
        target_table()


def test_every_requirement_is_tried():
    assert [line.partition(">")[0] for line in (TOP / "meta/requirements.txt").read_text().split()] == list(USES)
