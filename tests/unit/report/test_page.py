"""The page as a file: what it says without JavaScript. tests/browser drives it."""

import json
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.page import render_page
from support.fleet_reports import HOSTILE, busy_report, fleet_report, hostile_report


class Parsed(HTMLParser):
    def __init__(self, report):
        super().__init__()
        self.tags, self.scripts, self._words = [], [], []
        self.feed(render_page(report))
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        {None: self._words, "script": self.scripts}.get(self.cdata_elem, []).append(data)


@pytest.fixture(scope="module")
def text():
    return Parsed(fleet_report()).text


def test_the_action_list_is_plain_html_in_order(text):
    wanted = [
        "RdmaLink on 14 hosts that share leaf switch leaf1",
        "NIC mlx5_0: the port is down",
        "Check the link · began 3 h ago · the check only reports",
        "Faultygpu[00016-00029]",
        "in Slurmsgpu[00016-00029]",
        "Exposedgpu[00030-00031]",
        "nvl1 (2 of 16 in service)",
        "Cabled toleaf1",
        "GpuEcc on gpu00040",
        "Reset the device · began 2 days ago · the check is set to enforce",
        "nvl2 (15 of 16 in service)",
        "Unreachable: gpu00050",
        "NIC firmware on 2 hosts",
        "28.39, against 28.41 on 93 hosts",
        "gpu[00003-00004]",
        "in place of X0",
        "Unseen: gpu00051",
        "never seen",
        "Stale: gpu00052",
        "recorded 9 days ago",
        "GpuXid on gpu00054",
        "old[1-2]",
        "facts.json is damaged",
    ]
    positions = [text.index(words) for words in wanted]
    assert positions == sorted(positions)


def test_the_schedulers_and_the_past_are_plain_html_in_order():
    text = Parsed(busy_report()).text
    wanted = [
        "608 of 760 accelerators healthy, 592 schedulable",
        "Slurm answered 2 min ago",
        "Faulty and still taking work: 9 hosts",
        "Drain in Slurm",
        "in Slurmsgpu[00016-00023,00040]",
        "job 7 pretrain (user1, 32 hosts): RdmaLink, GpuEcc on gpu[00016-00029,00040]",
        "job 1012 sweep-12 (user2, 4 hosts): Unreachable on gpu00050",
        "gpu00060 ALLOCATED+DRAIN in Slurm: new fan",
        "14 new faults, 1 ongoing, 1 resolved since the report of 2026-03-09 06:00 UTC",
        "leaf switch leaf1 new",
        "Repeat3 faults in 20 days; it stays with the slot",
        "Inspect the slot · faulty now · the latest began 2 days ago",
        "RdmaLink on gpu00070",
    ]
    positions = [text.index(words) for words in wanted]
    assert positions == sorted(positions)


def test_only_a_narrowed_report_says_so(text):
    whole = fleet_report()
    narrowed = Parsed(replace(whole, hosts=whole.hosts[16:18], narrowed_to="gpu[00016-00017]")).text
    assert "narrowed to gpu[00016-00017]: 2 of 96 hosts" in narrowed
    assert "gpu[00016-00029]" in narrowed
    assert "narrowed to" not in text


def test_hostile_text_stays_text():
    page = Parsed(hostile_report())
    assert all(" ".join(words.split()) in page.text for words in HOSTILE)
    assert [tag for tag, __ in page.tags if tag in ("script", "img")] == ["script", "script"]
    assert [host[0] for host in json.loads(page.scripts[0])["hosts"]] == list(HOSTILE)


def test_half_a_surrogate_pair_can_be_written():
    report = fleet_report()
    problem = report.problems[1]
    problem = problem._replace(incident=problem.incident._replace(hosts=("n\udc80",)))
    assert b">n?</a>" in render_page(replace(report, problems=(problem,))).encode()


def test_the_page_refers_to_nothing_outside_itself():
    attributes = [each for __, each in Parsed(fleet_report()).tags]
    assert all(each["href"].startswith(("#", "data:")) for each in attributes if "href" in each)
    assert not any("src" in each for each in attributes)
    (policy,) = (each["content"] for each in attributes if each.get("http-equiv") == "Content-Security-Policy")
    assert policy.startswith("default-src 'none';")
    assert "unsafe" not in policy


def test_the_same_report_gives_the_same_bytes():
    assert render_page(fleet_report()) == render_page(fleet_report())


def test_a_host_adds_little_more_than_its_serial_numbers():
    small, large = (len(render_page(fleet_report(size))) for size in (500, 1000))
    assert (large - small) / 500 < 600
