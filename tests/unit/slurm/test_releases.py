"""What each release of Slurm gets from the role. The first release of each feature is read from Slurm's source."""

import re

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import record_facts
from support.engine import PretendRun
from support.node import model
from unit.slurm.test_installing import CONF, LINES, Controller, Site
from unit.slurm.test_node_lines import H100, with_cards


@pytest.fixture
def site(tmp_path):
    """Domains of four hosts, of which the last lacks one."""
    site = Site(tmp_path)
    site.grow_to(3)
    del site.hosts["n12"]
    return site


def discover(site, machine):
    site.hosts = {"n01": {"root": str(machine.write(site.folder / "root"))}}
    PretendRun(site.folder, site.hosts).on_each(record_facts)
    site.given |= {"slurm_nodes": True, "slurm_topology": "none"}


def with_lines(version):
    return Controller(version=version, nodes=[], nodes_elsewhere=[], includes_nodes=True)


def refusal(site, controller, **given):
    said = site.run(controller, succeeds=False, slurm_check="never", **given)
    assert controller.calls == []
    assert not list(site.folder.glob("state/slurm-history/*"))
    return said


@pytest.mark.parametrize(
    ("version", "key"),
    [("22.05.8", "Switch"), ("23.02.7", "Switch"), ("23.11.9", "Switch"), ("24.05.0", "Block"), ("26.05.1", "Block")],
)
def test_domains_become_switches_where_there_are_no_blocks(site, version, key):
    site.run(controller := Controller(version=version, plugin=None))
    assert set(re.findall(r"(?m)^(\w+)Name=", controller.files[CONF])) == {key}
    assert controller.hosts_in(CONF) == site.hosts.keys()


@pytest.mark.parametrize(("version", "size"), [("24.05.0", "3"), ("24.11.7", "3"), ("25.05.0", "4")])
def test_no_block_is_short_before_25_05(site, version, size):
    site.run(controller := Controller(version=version), slurm_block_sizes=[4])
    assert re.search(r"BlockSizes=([0-9]+)", controller.files[CONF])[1] == size


@pytest.mark.parametrize(
    ("version", "plugin", "given", "needed"),
    [
        ("21.08.8", None, {"slurm_topology": "block"}, "24.05"),
        ("22.05.8", None, {"slurm_topology": "block", "slurm_version": "26.05"}, "24.05"),
        ("23.11.9", "block", {}, "24.05"),
        ("22.05.8", "tree", {"slurm_topologies": {"fabric": "tree"}}, "25.05"),
        ("24.11.7", "block", {"slurm_topologies": {"nvlink": "block"}}, "25.05"),
    ],
)
def test_a_topology_that_a_release_lacks_is_refused(site, version, plugin, given, needed):
    assert f"Slurm {needed} or later" in refusal(site, Controller(version=version, plugin=plugin), **given)


@pytest.mark.parametrize(
    ("key", "before", "since"),
    [
        ("RestrictedCoresPerGPU", "23.11", "24.05"),
        ("Topology", "24.11", "25.05"),
        ("gresconf", "25.05", "25.11"),
        ("Parameters", "25.05", "25.11"),
        ("SuspendTime", "25.11", "26.05"),
    ],
)
def test_a_node_option_waits_for_its_release(site, key, before, since):
    discover(site, model("cpu"))
    site.given["slurm_node_options"] = {key: 1}
    assert f"of n01: {key} needs Slurm {since} or later, and this is {before}" in refusal(site, with_lines(before))
    site.run(controller := with_lines(since))
    assert f" {key}=1" in controller.files[LINES]


def test_an_unknown_node_option_is_left_to_a_slurm_that_is_newer_than_we_are(site):
    discover(site, model("cpu"))
    site.given["slurm_node_options"] = {"Wieght": 1}
    assert "has no Wieght in Slurm 26.05" in refusal(site, with_lines("26.05.1"))
    site.run(controller := with_lines("26.11.0"))
    assert " Wieght=1" in controller.files[LINES]


@pytest.mark.parametrize(
    ("version", "name"),
    [("22.05.11", "4g.39gb"), ("23.02.5", "4g.39gb"), ("23.02.6", "4g.40gb"), ("23.11.0", "4g.40gb")],
)
def test_mig_types_follow_the_controllers_release(site, version, name):
    discover(site, with_cards((H100, ["4g.40gb"])))  # of 39936 MiB
    site.run(controller := with_lines(version))
    assert f"gpu:nvidia_h100_80gb_hbm3_{name}:" in controller.files[LINES]


def test_a_release_before_22_05_gets_a_warning_and_only_what_it_can_load(site):
    assert "older than 22.05" in site.run(controller := Controller(version="20.11.9", plugin="tree"))
    assert controller.hosts_in(CONF) == site.hosts.keys()


def test_mig_is_refused_where_slurm_cannot_detect_it(site):
    discover(site, model("h100_mig"))
    assert "MIG on n01 needs Slurm 21.08 or later" in refusal(site, with_lines("20.11.9"))
