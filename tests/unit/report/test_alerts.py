"""Which alerts a run posts, and what it does when they are not accepted."""

import socket
from datetime import datetime, timedelta

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Verdict
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.alertmanagers import as_alertmanager_urls
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.times import now
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.alerts import client
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.alerts.delivery import (
    delivery_line,
    plain_delivery,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps.report import write_report
from support.alerts import ACCEPTED, LEAF, UNAVAILABLE, Listener, send
from support.mornings import Morning, ecc


@pytest.fixture
def manager():
    with Listener() as listener:
        yield listener


@pytest.fixture
def run(manager, tmp_path):
    """Gives the alerts that were posted as firing, and those posted as resolved."""

    def one(*arguments, **options):
        send(tmp_path, manager.url, *arguments, **options)
        alerts, time = manager.requests[-1].body, now() + timedelta(hours=options.get("hours", 0))
        firing = [alert for alert in alerts if datetime.fromisoformat(alert["endsAt"]) > time]
        return firing, [alert for alert in alerts if alert not in firing]

    return one


def labels(alerts):
    return [alert["labels"] for alert in alerts]


def names(alerts):
    return sorted(alert["labels"]["name"] for alert in alerts)


def test_a_dead_leaf_is_one_alert_until_its_last_host_is_mended(run, tmp_path):
    (first,), __ = run(range(20))
    assert first["labels"] == {
        "alertname": "RackwiseIncident",
        "fleet": f"{socket.gethostname()}:{tmp_path}",
        "check": "RdmaLink",
        "scope": "tier-0",
        "name": "leaf0",
        "severity": "critical",
        "tier_0": "leaf0",
        "tier_1": "spine",
        "label_fabric_topograph_run_tier_0": "leaf0",
    }
    for down in (LEAF, range(16), range(28), range(8), (1, 2)):
        (alert,), resolved = run(down, f"{len(down)} are down")
        assert (alert["labels"], alert["startsAt"], resolved) == (first["labels"], first["startsAt"], [])
    assert (alert["annotations"]["hosts"], alert["annotations"]["description"]) == ("n[1-2]", "2 are down")
    firing, resolved = run()
    assert (firing, labels(resolved)) == ([], [first["labels"]])
    assert run() == ([], [])


def test_a_host_does_not_hide_the_death_of_its_leaf(run):
    (alone,), __ = run([3])
    assert {"host": "n3", "rack": "rack0", "severity": "warning"}.items() <= alone["labels"].items()
    firing, resolved = run(LEAF)
    assert (names(firing), names(resolved)) == (["leaf0"], ["n3"])
    assert "wider" in resolved[0]["annotations"]["outcome"]


def test_a_warning_that_becomes_enforced_pages(run):
    run([3])
    enforced = {"checks": {"RdmaLink": Verdict("fault", "the port is down", "check-link", mode="enforcing")}}
    firing, resolved = run([3], n3=enforced)
    assert [[each["severity"] for each in labels(alerts)] for alerts in (firing, resolved)] == [
        ["critical"],
        ["warning"],
    ]
    assert tuple(map(labels, run([3]))) == (labels(firing), [])


def test_a_report_that_is_refused_sends_nothing_and_a_narrowed_one_sends_all(manager, tmp_path):
    morning = Morning(tmp_path)
    morning.check("n1", GpuEcc=ecc(1))
    run = morning.run()
    run.given |= {"alertmanager_url": manager.url, "report_hosts": "stranger"}
    assert "none of stranger is in the fleet" in run.once(write_report)["msg"]
    assert manager.requests == []
    run.given["report_hosts"] = "n2"
    assert "failed" not in run.once(write_report)
    assert names(manager.requests[0].body) == ["n1"]


def test_a_straggler_hides_neither_a_neighbour_nor_the_next_death(run):
    first, __ = run(LEAF)
    run([3])
    assert names(run([3, 20])[0]) == ["leaf0", "n20"]
    (again,), resolved = run(LEAF)
    assert again["labels"] == {**first[0]["labels"], "occurrence": "2"}
    assert names(resolved) == ["leaf0", "n20"]


def test_two_outages_of_one_rack_have_labels_of_their_own(run):
    silent = {f"n{number}": {"silent_since": now() - timedelta(days=number // 5)} for number in range(8)}
    first, __ = run(**silent)
    assert len({frozenset(each.items()) for each in labels(first)}) == len(first) > 1
    assert sorted(labels(run(**silent)[0]), key=str) == sorted(labels(first), key=str)


def test_two_fleets_have_labels_of_their_own(manager, tmp_path):
    for fleet in "ab":
        send(tmp_path / fleet, manager.url, LEAF)
    assert labels(manager.requests[0].body) != labels(manager.requests[1].body)


@pytest.mark.parametrize(
    "doubt",
    [{"n3": {"checks": {}, "health": "unchecked"}}, {"edit": lambda hosts: {"n40": hosts["n40"]}}],
    ids=["damaged record", "wrong inventory"],
)
def test_doubt_neither_resolves_nor_renews(run, tmp_path, doubt):
    record = tmp_path / "hosts/n3/health.json"
    record.parent.mkdir(parents=True)
    record.touch()
    first = run([3])
    assert run(hours=95, **doubt) == first
    assert names(run(hours=97, **doubt)[1]) == ["n3"]


def test_a_retired_host_resolves(run):
    run([3])
    assert names(run(edit=lambda hosts: {"n40": hosts["n40"]})[1]) == ["n3"]


def test_each_run_renews_an_alert_for_four_days(run):
    run(LEAF)
    (alert,), __ = run(LEAF, hours=72)
    assert datetime.fromisoformat(alert["endsAt"]) - now() > timedelta(hours=72 + 95)


def test_the_next_run_sends_starts_ends_and_what_came_and_went(run, manager, tmp_path):
    run([1])
    manager.reply = UNAVAILABLE
    run([10, 20])
    missed = send(tmp_path, manager.url, [20])
    assert (plain_delivery(missed)["status"], missed.sent, missed.waiting) == ("unknown", 0, 3)
    assert (
        delivery_line(missed)
        == f"unknown ({manager.url}: HTTP 503 Service Unavailable); 3 alerts left for the next run"
    )
    manager.reply = ACCEPTED
    firing, resolved = run([20], hours=1)
    assert (names(firing), names(resolved)) == (["n10", "n20"], ["n1"])
    assert ["sent late" in alert["annotations"]["summary"] for alert in firing] == [False, True]
    assert tuple(map(names, run([20], hours=1))) == (["n10", "n20"], [])
    assert tuple(map(names, run([20], hours=2))) == (["n20"], ["n10"])


def test_an_unsent_end_does_not_resolve_the_faults_return(run, manager):
    run([1])
    manager.reply = UNAVAILABLE
    run()
    manager.reply = ACCEPTED
    assert tuple(map(names, run([1]))) == (["n1"], [])


def test_a_replica_that_was_down_still_hears_the_end(manager, tmp_path):
    with Listener() as other:
        urls = [manager.url, other.url]
        send(tmp_path, urls, LEAF)
        other.reply = UNAVAILABLE
        partly = send(tmp_path, urls)
        assert (partly.is_known, partly.resolved, other.url in delivery_line(partly)) == (True, 1, True)
        other.reply = ACCEPTED
        assert send(tmp_path, urls).resolved == 0
        assert other.requests[-1].body[0]["annotations"]["outcome"] == "It is over."


def test_check_mode_and_no_url_send_and_store_nothing(manager, tmp_path):
    rehearsed = send(tmp_path, manager.url, LEAF, check_mode=True)
    assert delivery_line(rehearsed) == "would have 1 firing, 1 newly sent, 0 resolved"
    assert send(tmp_path, "", LEAF) is None
    assert (manager.requests, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("damage", ["{", '{"format": 1, "alert": {"check": 3}}'])
def test_a_damaged_file_pages_nobody_again(run, tmp_path, damage):
    first, __ = run(LEAF)
    (file,) = (tmp_path / "alerts").iterdir()
    file.write_text(damage)
    assert labels(run(LEAF)[0]) == labels(first)
    assert file.with_suffix(".json.damaged").read_text() == damage


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (b"HTTP/1.0 401 s3cret\r\n\r\ns3cret", "HTTP 401 Unauthorized"),
        (b"HTTP/1.0 307 Moved\r\nLocation: /s3cret\r\n\r\n", "redirects are not followed"),
        (b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\nLog in", "a web page"),
        (b"s3cret\r\n", "not HTTP"),
        (b"", "the connection was closed"),
        (None, "no answer in 1 s"),
    ],
)
def test_a_failure_has_a_reason_without_the_password(manager, tmp_path, monkeypatch, reply, reason):
    monkeypatch.setattr(client, "DEADLINE", 60 if reply is not None else 1)
    manager.reply = reply
    delivery = send(tmp_path, manager.url.replace("//", "//Aladdin:s3cret@"), LEAF)
    assert (delivery.is_known, reason in delivery.problem) == (False, True)
    assert "s3cret" not in repr(delivery) + next(tmp_path.glob("alerts/*")).read_text()
    assert len(manager.requests) <= 1


@pytest.mark.parametrize("path", ["/am", "/am/", "/am/api/v2/alerts"])
def test_a_prefix_and_credentials(manager, tmp_path, path):
    send(tmp_path, manager.url.replace("//", "//Aladdin:open%20sesame@") + path)
    (request,) = manager.requests
    assert request.path == "/am/api/v2/alerts"
    assert request.headers["Authorization"] == "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="  # RFC 7617's example


def test_many_alerts_go_in_batches(manager):
    assert client.post_alerts([manager.url], [{"labels": {}}] * 401) == []
    assert [len(request.body) for request in manager.requests] == [200, 200, 1]


@pytest.mark.parametrize("given", [["http://a", "https://u:p,q@b"], " http://a, https://u:p,q@b\n"])
def test_replicas_are_read(given):
    assert as_alertmanager_urls(given, "url") == ("http://a", "https://u:p,q@b")


@pytest.mark.parametrize(
    "given",
    [
        *("u:s3cret@a:9093", "ftp://u:s3cret@a", "http://u:s3cret/x@a", "http://u:1/s3cret@a", "http://u:1#s3cret@a"),
        *("http://u:s3cret@", "http://u:s3cret@a:99999", "http://u:s3cret x@a", "http://a?token=s3cret", "http://a,b"),
        *("http://u:[s3cret@a", {"url": "s3cret"}, [["s3cret"]], True),
    ],
)
def test_a_bad_url_is_refused_unquoted(given):
    with pytest.raises(RackwiseError, match=r"^url: ") as refusal:
        as_alertmanager_urls(given, "url")
    assert "s3cret" not in str(refusal.value)
