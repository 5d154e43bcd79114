"""Our own crashes, and the lock."""

from dataclasses import replace

from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.check import fault
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.registry import CHECKS
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health import reader, refresh
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.cache import CheckRequest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.registry import output_files
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.outputs.settings import OutputFiles
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.state import NodeState
from support.node import model

from examples.simulated_fleet.nvidia import add_ecc_error


def statuses(request):
    return {name: verdict.status for name, verdict in refresh.refresh(request).checks.items()}


def test_a_crash_is_unknown_and_costs_no_other_verdict(tmp_path, monkeypatch):
    def half_done(*_arguments):
        yield fault("found first", "reset")
        raise KeyError

    monkeypatch.setattr(reader, "probe_links", lambda *_arguments: 1 / 0)
    monkeypatch.setitem(CHECKS, "GpuBus", replace(CHECKS["GpuBus"], judge=lambda *_arguments: 1 / 0))
    monkeypatch.setitem(CHECKS, "GpuPcie", replace(CHECKS["GpuPcie"], judge=half_done))
    found = statuses(CheckRequest(str(model("h100").write(tmp_path)), {}))
    assert [found[name] for name in ("RdmaLink", "GpuBus", "GpuPcie", "GpuEcc")] == [
        "unknown",
        "unknown",
        "fault",
        "pass",
    ]


def test_a_verdict_does_not_keep_a_start_in_the_future(tmp_path, monkeypatch):
    request = CheckRequest(str(model("cpu").write(tmp_path / "root")), {}, state_dir=str(tmp_path / "state"), max_age=0)
    for seconds in (2_000_000_000, 1_000_000_000):
        monkeypatch.setattr(refresh.time, "time", lambda seconds=seconds: seconds)
        report = refresh.refresh(request)
    assert {verdict.since for verdict in report.checks.values()} == {"2001-09-09T01:46:40+00:00"}


def test_every_output_file_has_a_setting_for_its_path():
    assert sorted(output_files()) == sorted(vars(OutputFiles()))


def test_behind_a_stuck_pass_faults_stay_and_the_rest_is_unknown(tmp_path, monkeypatch):
    machine = model("h100")
    add_ecc_error(machine)
    request = CheckRequest(str(machine.write(tmp_path / "root")), {}, state_dir=str(tmp_path / "state"), max_age=0)
    statuses(request)
    monkeypatch.setattr(refresh, "longest_round", lambda _timeout: 0.1)
    with NodeState(request.state_dir, read_only=False).lock(1):
        found = statuses(request)
    assert (found["GpuEcc"], found["GpuCount"]) == ("fault", "unknown")
