"""The report's page in headless Chromium. fleet_report() says what is wrong with which host."""

from dataclasses import replace

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.hostlist import expand
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.model import FleetReport, HostView
from support.fleet_reports import HOSTILE, NOW, fleet_report, hostile_report

expect = pytest.importorskip("playwright.sync_api").expect


def drawn(page, cell=".cell"):
    """The names of the hosts whose cells match."""
    links = page.locator(f".cells a:has({cell})")
    return sorted(links.evaluate_all("all => all.map(link => new URLSearchParams(link.hash.slice(1)).get('host'))"))


def narrow(page, hostlist, saying):
    page.get_by_label("Narrow to a hostlist").fill(hostlist)
    expect(page.locator("#narrowed")).to_contain_text(saying)


def test_a_host_is_found_by_name_serial_or_address(visit):
    page = visit(fleet_report())
    for wanted, names in [("GPU00007", ["gpu00007"]), ("srv0000012", ["gpu00012"]), ("N000000033-8", ["gpu00033"])]:
        page.get_by_label("Find a host").fill(wanted)
        expect(page.locator("#found a b")).to_have_text(names)
    page.fill("#search", "0000:98:00.0")
    expect(page.locator("#found")).to_contain_text("The first 12 of 95 hosts")
    page.fill("#search", "nowhere")
    expect(page.locator("#found")).to_have_text("No host matches.")


def test_the_keyboard_opens_and_closes_hosts(visit):
    page = visit(fleet_report())
    page.fill("#search", "gpu0004")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#host-name")).to_have_text("gpu00041")
    page.keyboard.press("Escape")
    page.wait_for_url("**/report.html")
    page.locator(".cells a").first.focus()
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#host-name")).to_have_text("gpu00017")
    page.go_back()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_link_opens_a_host_to_its_details(visit):
    dialog = visit(fleet_report(), "#host=gpu00040").get_by_role("dialog")
    for words in ("2 uncorrectable errors", "Reset the device for 2 days", "G000000040-7", "InfiniBand 400 Gb/s"):
        expect(dialog).to_contain_text(words)
    expect(dialog.locator("section", has_text="Labels").locator("tr")).to_have_count(1 + 100)
    expect(dialog.locator("tr", has_text="example.com/leaf")).to_contain_text("leaf2")
    expect(dialog.locator(".matrix tr").nth(2).locator("td")).to_have_text(["NODE", "PIX", *["NODE"] * 2, *["SYS"] * 5])


def test_hosts_that_are_out_of_touch_show_their_age(visit):
    page = visit(fleet_report())
    for name, words in [
        ("gpu00050", "unreachable, silent for 5 h"),
        ("gpu00051", "unseen, never seen"),
        ("gpu00052", "stale, recorded 9 days ago"),
        ("absent", "This report has no such host."),
    ]:
        page.goto(f"{page.url.partition('#')[0]}#host={name}")
        expect(page.locator("dialog .heading p")).to_have_text(words)


def test_choosing_a_problem_highlights_its_hosts_in_every_view(visit):
    page = visit(fleet_report())
    page.get_by_role("button", name="Highlight").first.click()
    for name in ("Switches", "Domains", "Racks", "Blocks: default"):
        page.get_by_role("button", name=name).click()
        assert drawn(page) == expand("gpu[00000-00095]")
        assert drawn(page, ".chosen") == expand("gpu[00016-00029]")
        assert drawn(page, ".exposed") == ["gpu00030", "gpu00031"]
    page.get_by_role("button", name="Clear").click()
    assert drawn(page, ".chosen") == []


def test_tiers_and_block_sizes_nest(visit):
    page = visit(fleet_report())
    expect(page.locator("#drawing b")).to_have_text(["core", "spine0", *(f"leaf{n}" for n in (1, 2, 3, 0, 4, 5))])
    page.get_by_role("button", name="Blocks").click()
    pair = page.locator("details details", has_text="blocks 3\N{EN DASH}4")
    expect(pair.locator(".placeholder p")).to_have_text(["absent placeholder for nvl-away", "padding placeholder"])


def test_a_hostlist_is_copied(visit):
    page = visit(fleet_report(), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "gpu[00016-00029]"


def test_a_hostlist_narrows_the_page(visit):
    page = visit(fleet_report())
    narrow(
        page, "gpu[00039-00040] sgpu00003,other[8-10]", "3 of 96 hosts. Not in this report: other8, other9, other10."
    )
    assert drawn(page) == ["gpu00003", "gpu00039", "gpu00040"]
    expect(page.locator("#problems h3:visible")).to_have_text(["GpuEcc on gpu00040"])
    expect(page.locator("#changes .count")).to_have_text("3 of 96")
    narrow(page, "gpu000[1-2][0,5]", "4 of 96")
    assert drawn(page) == ["gpu00010", "gpu00015", "gpu00020", "gpu00025"]
    narrow(page, "gpu[1-", "brackets must come in pairs")
    narrow(page, "gpu[2-1]", "rising numbers")
    narrow(page, "gpu[1-999][1-999][1-99999999999]", "more than 200000 names")
    page.get_by_role("button", name="Show all").click()
    assert len(drawn(page)) == 96


def test_changes_are_filtered_by_date(visit):
    page = visit(fleet_report())
    page.get_by_label("Since").fill("2026-03-09")  # 30 hours before the report, with a change every 7.5
    expect(page.locator("#changes a")).to_have_text(expand("gpu[00000-00004]"))
    page.get_by_label("Since").fill("2020-01-01")
    expect(page.locator("#changes")).to_contain_text("This report holds changes from 2026-02-08 on.")


def test_a_half_finished_roll_is_in_the_table_of_versions(visit):
    page = visit(fleet_report(), permissions=["clipboard-read", "clipboard-write"])
    newer = page.locator("#versions .mixed tr", has_text="1.10")
    expect(newer).to_contain_text("47 of 95")
    newer.get_by_role("button", name="Copy").click()
    expect(newer.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "gpu[00048-00050,00052-00095]"
    narrow(page, "gpu00051", "1 of 96")
    expect(page.locator("#versions .empty")).to_have_text("None concerns these hosts.")


def test_hostile_text_stays_text(visit):
    page = visit(hostile_report())
    for button in page.locator("#views button").all():
        button.click()
        assert set(drawn(page)) <= set(HOSTILE)
    for number, name in enumerate(HOSTILE):
        page.fill("#search", name)
        for link in (page.locator("#found a").first, page.locator("#problems h3 a").nth(number)):
            link.click()
            expect(page.locator("#host-name")).to_have_text(name)
            expect(page.locator(".matrix td")).to_have_text("PIX")
            page.get_by_role("button", name="Close").click()
            page.wait_for_url("**/report.html")
    narrow(page, "__proto__,toString,<b>", "1 of 6 hosts. Not in this report: toString, <b>.")
    assert page.evaluate("[window.injected, document.images.length, document.scripts.length]") == [None, 0, 2]


def test_every_state_differs_without_colour(visit):
    looks = (
        visit(fleet_report())
        .locator("#legend .cell")
        .evaluate_all(
            """cells => cells.map(cell => {
            const [own, before, after] = [null, "::before", "::after"].map(part => getComputedStyle(cell, part));
            return [before.content, after.content, own.outlineStyle, own.backgroundImage !== "none"].join();
        })"""
        )
    )
    assert len(set(looks)) == len(looks) == 9


def test_a_phone_does_not_scroll_sideways(visit):
    page = visit(fleet_report(), viewport={"width": 360, "height": 700}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_every_problem_shows_without_javascript(visit):
    page = visit(fleet_report(200, lone_faults=20), java_script_enabled=False)
    expect(page.locator("#problems h3:visible")).to_have_count(23)
    expect(page.locator("button:visible, input:visible")).to_have_count(0)


def test_a_fleet_without_hosts_or_placements(visit):
    expect(visit(FleetReport(NOW, NOW, ())).locator("#drawing")).to_have_text("No host to draw.")
    page = visit(FleetReport(NOW, NOW, (HostView("n1.example.com", "unseen", Placement()),)))
    narrow(page, "n[1]", "1 of 1 host")
    expect(page.locator("#drawing")).to_contain_text("no known switch")
    assert drawn(page) == ["n1.example.com"]


def test_a_narrowed_report_keeps_the_shape_of_its_blocks(visit):
    whole = fleet_report()
    page = visit(replace(whole, hosts=whole.hosts[16:18], narrowed_to="gpu[00016-00017]"))
    page.get_by_role("button", name="Blocks").click()
    assert drawn(page) == ["gpu00016", "gpu00017"]
    expect(page.locator(".cell.outside")).to_have_count(6)


def test_ten_thousand_hosts_are_paged_and_all_within_reach(visit):
    page = visit(fleet_report(10_000, lone_faults=3000))
    expect(page.locator("#problems .count")).to_have_text("3003")
    expect(page.locator("#problems h3:visible")).to_have_count(12)
    assert 0 < page.locator(".cells a").count() < 2000
    closed = page.locator("#drawing details").last
    closed.locator("summary").click()
    expect(closed.locator(".cells a").first).to_be_visible()
    page.locator("#problems .more").click()
    expect(page.locator("#problems h3:visible")).to_have_count(36)
    page.select_option("#check", "Unreachable")
    page.locator("#problems .choose:visible").click()
    expect(page.locator("#drawing .chosen")).to_be_in_viewport()
    page.locator("#views button", has_text="Racks").click()
    page.locator("#chosen button").click()
    expect(page.locator(".leaf b").first).to_have_text("rack2")  # the only one that is wholly faulty
    page.fill("#search", "G000009999-7")
    page.keyboard.press("Enter")
    expect(page.locator("#host-name")).to_have_text("gpu09999")
