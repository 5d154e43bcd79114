"""The health_checks role where it needs no systemd. Molecule has the rest."""

import os

import pytest

ROLE = [{"hosts": "all", "gather_facts": False, "roles": ["rackwise.fleet.health_checks"]}]


@pytest.fixture
def fleet(fleet):
    if os.path.exists("/etc/rackwise/health.json"):
        pytest.skip("this machine has the health checks installed")
    return fleet


def test_a_preview_shows_the_files_and_writes_none(fleet):
    fleet.add("a", "h100", rackwise_expect={"gpu": {"count": 8}}, rackwise_health_slurm_drain=True)
    run = fleet.run(ROLE, "--check", "--diff")
    assert run.changed == {"a": 1}
    for text in ('"count": 8', '"drain": true', f"--root {fleet.root('a')}", "SuccessExitStatus=1 2", "helm-values"):
        assert text in run.text
    assert not fleet.state.exists()
    assert not os.path.exists("/etc/rackwise/health.json")


def test_the_helm_values_cover_hosts_outside_the_limit(fleet):
    fleet.add("a", rackwise_health_checks_enabled=True)
    fleet.add("b", rackwise_health_checks_enabled=True, rackwise_health_checks={"NpuCount": "enforcing"})
    fleet.add("c", rackwise_health_checks={"GpuXid": "enforcing"})
    run = fleet.run(ROLE, "--check", "--diff", "--limit", "a")
    assert "/custom-config/rackwise-NpuCount.json" in run.text
    assert "/etc/rackwise/npd/rackwise-NpuCount.json" not in run.text
    assert "rackwise-GpuXid.json" not in run.text


def test_a_bad_variable_is_named(fleet):
    fleet.add("a", rackwise_health_npd_mode="install", rackwise_health_npd_archive="npd.tar.gz")
    assert "rackwise_health_npd_checksum" in fleet.run(ROLE, "--check", succeeds=False).text
