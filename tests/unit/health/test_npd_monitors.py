"""The monitor files against NPD's rules for them, and the rules' commands run as NPD runs them."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_monitors import (
    check_arguments,
    monitor_files,
    monitors_of,
    plugin_command,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.timeouts import longest_round
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.registry import CHECKS
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.config import read_config
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program
from support.node import model

OKES_NINE = "GpuCount GpuEcc GpuRowRemap GpuBus RdmaLink RdmaLinkFlapping RdmaWpaAuth RdmaRttcc OcaVersion"
STOCK_CONDITIONS = {"KernelDeadlock", "XfsShutdown", "CperHardwareErrorFatal", "ReadonlyFilesystem"}
EVERY_CHECK = {"checks": dict.fromkeys(CHECKS, "enforcing")}


def monitors(config, program="/nowhere/rackwise", arguments=("check",)):
    files = monitor_files(
        monitors_of(read_config(config, "config")), plugin_command(sys.executable, program, arguments)
    )
    assert all(re.fullmatch(r"[\w.-]+\.json", name) for name in files)  # fit for a flag's list, and for a ConfigMap
    return {monitor["conditions"][0]["type"]: monitor for monitor in map(json.loads, files.values())}


def seconds(duration):
    return int(re.fullmatch(r"(\d+)s", duration)[1])


def run(monitor):
    (rule,) = monitor["rules"]
    return subprocess.run([rule["path"], *rule["args"]], env={}, capture_output=True, text=True, check=False)


def test_only_enforcing_checks_have_a_monitor():
    assert set(monitors({})) == set(OKES_NINE.split())
    changed = monitors({"checks": {"GpuEcc": "off", "GpuBus": "report-only", "GpuXid": "enforcing"}})
    assert set(changed) ^ set(OKES_NINE.split()) == {"GpuEcc", "GpuBus", "GpuXid"}


def test_every_key_is_one_that_npd_knows():
    """It ignores the others, so a misspelt one would pass unnoticed."""
    for monitor in monitors(EVERY_CHECK).values():
        assert monitor.keys() == {"plugin", "source", "metricsReporting", "pluginConfig", "conditions", "rules"}
        assert (monitor["plugin"], monitor["source"], monitor["metricsReporting"]) == ("custom", "rackwise", True)
        assert monitor["rules"][0].keys() == {"type", "condition", "reason", "path", "args", "timeout"}
        assert monitor["pluginConfig"] == {
            "invoke_interval": "300s",
            "timeout": "60s",
            "max_output_length": 512,
            "concurrency": 1,
            "enable_message_change_based_condition_update": True,
            "skip_initial_status": True,
        }


def test_each_file_has_one_condition_and_one_permanent_rule_for_it():
    found = monitors(EVERY_CHECK)
    assert found.keys() == CHECKS.keys() - STOCK_CONDITIONS == CHECKS.keys()
    for name, monitor in found.items():
        (condition,), (rule,) = monitor["conditions"], monitor["rules"]
        assert condition == {"type": name, "reason": f"{name}HasNoIssues", "message": CHECKS[name].healthy}
        assert re.fullmatch(r"[ -$&-~]+", condition["message"])  # an event's text is a printf format
        assert (rule["type"], rule["condition"], rule["reason"]) == ("permanent", name, f"{name}HasIssues")
        assert rule["args"][-2:] == ["--npd", name]


def test_a_rules_path_exists_without_our_program():
    path = monitors({})["GpuCount"]["rules"][0]["path"]
    assert os.path.isabs(path)
    assert os.access(path, os.X_OK)


@pytest.mark.parametrize("timeout", [0.5, 20, 33.3, 600])
def test_a_rule_outlasts_a_pass_and_not_its_files_timeout(timeout):
    monitor = monitors({"timeout": timeout, "interval": 1})["GpuCount"]
    assert longest_round(timeout) + 10 < seconds(monitor["rules"][0]["timeout"])
    assert seconds(monitor["rules"][0]["timeout"]) <= seconds(monitor["pluginConfig"]["timeout"])
    assert seconds(monitor["pluginConfig"]["invoke_interval"]) == 1


@pytest.mark.parametrize(("count", "code"), [(8, 0), (9, 1), ("many", 2)])
def test_a_rule_gives_the_verdict_as_its_exit_code(tmp_path, count, code):
    (tmp_path / "rackwise").write_bytes(build_program())
    (tmp_path / "config").write_text(json.dumps({"expect": {"gpu": {"count": count}}}))
    root = model("h100").write(tmp_path / "root")
    arguments = check_arguments(str(root), str(tmp_path / "config"), str(tmp_path / "state"))
    result = run(monitors({}, str(tmp_path / "rackwise"), arguments)["GpuCount"])
    assert (result.returncode, len(result.stdout.splitlines())) == (code, 1)


@pytest.mark.parametrize("source", ["def (", "import lost", "raise MemoryError", "raise SystemExit('too old')"])
def test_a_program_that_crashes_is_unknown(tmp_path, source):
    with zipfile.ZipFile(tmp_path / "rackwise", "w") as archive:
        archive.writestr("__main__.py", source)
    result = run(monitors({}, str(tmp_path / "rackwise"))["GpuCount"])
    assert (result.returncode, result.stdout[:8]) == (2, "rackwise")


@pytest.mark.parametrize("length", [None, 0, 5000])
def test_a_program_that_is_missing_or_cut_short_is_unknown(tmp_path, length):
    if length is not None:
        (tmp_path / "rackwise").write_bytes(build_program()[:length])
    result = run(monitors({}, str(tmp_path / "rackwise"))["GpuCount"])
    assert (result.returncode, result.stdout[:19]) == (2, "rackwise is missing")
