"""One walk along the page's main paths in Firefox. Chromium has the rest."""

import shutil

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.page import render_page
from browser.marionette import ENTER, ESCAPE, firefox
from support.fleet_reports import busy_report

OPEN_HOST = "document.querySelector('#host[open] h2')?.textContent"
DRAWN = "document.querySelectorAll('.cells a').length"
LEADING = "[...document.querySelectorAll('#service li:not([hidden]) h3')].map((title) => title.textContent)"


def test_search_open_close_back_and_narrow(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    path = tmp_path / "report.html"
    path.write_text(render_page(busy_report()), encoding="utf-8")
    with firefox(program, tmp_path / "profile") as page:
        page.send("WebDriver:Navigate", url=path.as_uri())
        assert page.evaluate(DRAWN) == 96
        assert page.evaluate(LEADING) == [
            "Faulty and still taking work: 9 hosts",
            "Jobs hit: 7, on 16 hosts",
            "Out of service but healthy: 2 hosts",
        ]
        assert page.evaluate("document.querySelector('#problems .new').checkVisibility()")

        page.type("#search", "G000000040-2" + ENTER)
        page.wait_for(f"{OPEN_HOST} === 'gpu00040'")
        panel = page.evaluate("document.querySelector('#host').textContent")
        assert all(words in panel for words in ("job 7", "pretrain, of user1", "Timeline", "it stays with the slot"))
        page.click("#host button")
        page.wait_for(f"!{OPEN_HOST} && document.activeElement.id === 'search'")
        page.send("WebDriver:Back")
        page.wait_for(f"{OPEN_HOST} === 'gpu00040'")
        page.type("#host button", ESCAPE)
        page.wait_for(f"!{OPEN_HOST} && !location.hash")

        page.type("#narrow", "sgpu[00016-00019]")
        page.wait_for(f"{DRAWN} === 4")
        page.send("WebDriver:Refresh")
        assert page.evaluate(DRAWN) == 4
        assert page.evaluate(LEADING) == ["Faulty and still taking work: 4 hosts", "Jobs hit: 2, on 4 hosts"]
        page.click("#tally [data-state=fault] button")
        assert page.evaluate("document.querySelector('#listing[open] code').textContent") == "gpu[00016-00019]"
        page.click("#listing button")
        page.send("WebDriver:Back")
        page.wait_for(f"{DRAWN} === 96")
        assert page.complaints_about(path.as_uri()) == []
