import shutil

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.page import render_page

PATIENCE_MS = 120_000  # other suites share the cores


# Not for the session: while Playwright runs, its event loop is the thread's.
@pytest.fixture(scope="module")
def browser():
    driver = pytest.importorskip("playwright.sync_api")
    program = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    driver.expect.set_options(timeout=PATIENCE_MS)
    with driver.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report, or its page. Any console message, error or request beyond the file fails the test."""
    path, contexts, surprises = tmp_path / "report.html", [], []

    def open_page(report, fragment="", **options):
        path.write_text(report if isinstance(report, str) else render_page(report), encoding="utf-8")
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        page = contexts[-1].new_page()
        page.on("console", lambda message: surprises.append(message.text))
        page.on("pageerror", lambda error: surprises.append(error.stack))
        page.on("request", lambda request: request.url.startswith(path.as_uri()) or surprises.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert surprises == []
