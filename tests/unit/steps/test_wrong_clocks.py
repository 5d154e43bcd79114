"""Runs in which the clock of the control node, or of a node, is a year wrong."""

import json
import time
from datetime import datetime, timedelta, timezone

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs import times
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.holding import still_held
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.discovery import count_answers, record_facts
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.health import record_health
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.report import write_report
from support.engine import PretendRun
from support.node import model

YEAR = 365
TODAY = datetime.now(timezone.utc)


class Site:
    def __init__(self, folder, monkeypatch):
        self.folder, self.monkeypatch = folder, monkeypatch
        self.root = model("gb200").write(folder / "root")

    def run(self, day, *steps, bios=None, is_down=False, **variables):
        """Gives the report. The control node's clock is ``day`` days from today."""

        class Calendar(datetime):
            @classmethod
            def now(cls, tz=None):
                return TODAY + timedelta(days=day)

        self.monkeypatch.setattr(times, "datetime", Calendar)
        if bios:
            (self.root / "sys/class/dmi/id/bios_version").write_text(bios)
        run = PretendRun(self.folder, {"n1": {"root": str(self.root), **variables}})
        run.down, self.warnings = {"n1"} if is_down else set(), run.warnings
        for step in (*steps, write_report):
            assert not run.on_each(step)["n1"].get("failed")
        return json.loads((run.state / "report.json").read_text())

    def discover(self, day, bios=None):
        """The days of the stored changes."""
        self.run(day, record_facts, count_answers, bios=bios)
        changes = self.stored("changes.json").get("changes", [])
        return [round((datetime.fromisoformat(each["time"]) - TODAY) / timedelta(days=1)) for each in changes]

    def stored(self, name):
        return State(str(self.folder / "state")).read(f"hosts/n1/{name}") or {}


@pytest.fixture
def site(tmp_path, monkeypatch):
    return Site(tmp_path, monkeypatch)


@pytest.mark.parametrize("wrong_days", [[YEAR], [YEAR, YEAR, YEAR + 3], [-YEAR]])
def test_a_wrong_clock_loses_no_change(site, wrong_days):
    site.discover(0, "1")
    site.discover(1, "2")
    assert [site.discover(day) for day in (*wrong_days, 2, 3)] == [[1]] * (len(wrong_days) + 2)


def test_a_change_that_a_wrong_clock_dated_is_brought_back(site):
    site.discover(0, "1")
    assert site.discover(YEAR, "2") == [YEAR]
    assert "dated in the future" in site.run(1)["notes"][0]
    assert site.discover(1) == [1]


def test_old_changes_still_go_where_runs_are_rare(site):
    site.discover(0, "1")
    site.discover(1, "2")
    assert [site.discover(day) for day in (60, 120, 180)] == [[1], [1], []]


def test_verdicts_from_the_future_are_stale(site):
    ahead = site.run(YEAR, record_facts, record_health)
    assert ["clocks of n1" in warning for warning in site.warnings] == [True]
    later = site.run(0)
    again = site.run(0, record_facts, record_health)
    assert [each["hosts"][0]["health"] for each in (ahead, later, again)] == ["healthy", "stale", "healthy"]
    assert (len(later["notes"]), again["notes"], site.warnings) == (1, [], [])


def test_a_silence_does_not_begin_in_the_future(site):
    site.run(YEAR, record_facts, is_down=True)
    site.run(0, record_facts, is_down=True)
    assert site.stored("silent.json")["since"] == TODAY.isoformat(timespec="seconds")


def test_a_fault_does_not_keep_the_date_of_a_nodes_wrong_clock(site, monkeypatch):
    expect, real = {"gpu": {"count": 8}}, time.time
    with monkeypatch.context() as patched:
        patched.setattr(time, "time", lambda: real() + YEAR * 86400)
        incident = site.run(0, record_facts, record_health, expect=expect)["incidents"][0]
    assert (incident["since"], len(site.warnings)) == (None, 1)
    incident = site.run(0, record_health, expect=expect)["incidents"][0]
    assert abs(datetime.fromisoformat(incident["since"]) - TODAY) < timedelta(hours=1)


@pytest.mark.parametrize("days", [(0, YEAR, 0.5, 2), (YEAR, 0, 0.5, 2)])
def test_held_labels_outlast_a_wrong_clock_and_still_expire(tmp_path, days):
    held = [still_held(State(str(tmp_path)), "n1", ("gpu",), 24, TODAY + timedelta(days=day)) for day in days]
    assert held == [("gpu",)] * 3 + [()]
