"""The wait for NPD's conditions, on a scripted journal and clock. The lines have the forms of NPD's own."""

from types import SimpleNamespace

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health import npd_watch
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd import npd_flags
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.settings import NpdSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.install import systemd
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError

SERVER = "https://api.example:6443"
STATUS = f"{SERVER}/api/v1/nodes/n1/status"


def line(source, text, severity="I"):
    return f"{severity}0102 03:04:05.678901     412 {source}.go:143] {text}"


def result(message="ok"):
    return line("custom_plugin_monitor", f"Receive new plugin result for /a.json: {{Message:{message}}}")


ACCEPTED = line("round_trippers", f'"Response" verb="PATCH" url="{STATUS}" status="200 OK" milliseconds=4')
ACCEPTED_OF_OLD = line("round_trippers", f"PATCH {STATUS} 200 OK in 4 milliseconds")
REFUSED = line("manager", "failed to update node conditions: Unauthorized", "E")


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    clock.sleep = lambda seconds: setattr(clock, "now", clock.now + seconds)
    monkeypatch.setattr(npd_watch, "time", clock)
    return clock


@pytest.fixture
def wait(clock, monkeypatch):
    def wait(lines):
        """``lines`` go by the second at which each is logged."""
        monkeypatch.setattr(systemd, "unit_property", lambda unit, name: "1")
        monkeypatch.setattr(systemd, "is_active", lambda unit: True)
        monkeypatch.setattr(systemd, "log_lines", lambda *__: [each for at, each in lines.items() if at <= clock.now])
        return npd_watch.StartedNpd("npd.service").await_conditions(["/a.json"], 60)

    return wait


@pytest.mark.parametrize(
    ("lines", "seconds"),
    [
        ({1: result(), 2: ACCEPTED}, 2),
        ({1: result(), 2: ACCEPTED_OF_OLD}, 2),
        ({1: ACCEPTED, 50: result(), 51: ACCEPTED}, 51),  # the first update holds no condition
        ({1: REFUSED, 2: result(), 11: ACCEPTED}, 11),
        ({1: ACCEPTED, 2: result(REFUSED), 30: ACCEPTED}, 30),
    ],
)
def test_the_wait_ends_when_a_result_has_been_accepted(wait, clock, lines, seconds):
    assert (wait(lines), clock.now) == (SERVER, seconds)


@pytest.mark.parametrize(
    ("lines", "cause", "seconds"),
    [
        ({1: result(), 2: REFUSED, 12: REFUSED}, "NPD says: failed to update node conditions: Unauthorized", 14),
        ({1: ACCEPTED}, "no result of a.json", 105),
        ({1: ACCEPTED, 2: result()}, "no answer from the API server", 105),
    ],
)
def test_otherwise_it_fails_with_the_cause(wait, clock, lines, cause, seconds):
    with pytest.raises(RackwiseError, match=cause):
        wait(lines)
    assert clock.now == seconds


@pytest.mark.parametrize("lines", [{}, {1: result()}])
def test_a_log_that_cannot_tell_is_no_failure(wait, lines):
    assert wait(lines) is None


@pytest.mark.parametrize("theirs", [("--vmodule=plugin=3",), ("--vmodule", "plugin=3")])
def test_a_users_log_levels_do_not_replace_ours(theirs):
    flags = npd_flags(NpdSettings(api_server=SERVER, kubeconfig="/k", arguments=theirs), [], "n1")
    assert flags[-1] == "--vmodule=round_trippers=6,custom_plugin_monitor=3,plugin=3"
