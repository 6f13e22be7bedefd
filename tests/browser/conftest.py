"""One server and one Chromium for this package, and a fresh browser context for each visit."""

from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import NO_CHROMIUM, dashboard, launch_chromium
from etlviz.ui.text import FAULT
from tests.browser.driving import settle

PATIENCE_MS = 60_000
COMPILING_MS = 600_000


# Not for the whole session: Playwright keeps an event loop running in this thread, which breaks later async tests.
@pytest.fixture(scope="package")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        chromium = launch_chromium(playwright)
        if chromium is None:
            pytest.skip(NO_CHROMIUM)
        yield chromium
        chromium.close()


@pytest.fixture(scope="package")
def server(browser):
    with dashboard() as (url, _):
        yield url


@pytest.fixture
def visit(browser, server):
    """Opens an address, whole or relative to the server, and waits for the first answer.

    The test fails if a script on the page throws, the server reports a fault, or the page asks another host for
    anything.
    """
    pages, faults = [], []

    def open_page(address="", *, width=1440, height=900, dark=False):
        url = urljoin(server, address)
        page = browser.new_page(viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light")
        pages.append(page)

        def check(request):
            if request.url.startswith("http") and urlsplit(request.url).netloc != urlsplit(url).netloc:
                faults.append(f"outside request to {request.url}")

        page.on("request", check)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.set_default_timeout(COMPILING_MS)
        page.goto(url)
        page.locator(".etl-verdict").or_(page.get_by_text(FAULT)).first.wait_for()
        assert not page.get_by_text(FAULT).count()
        settle(page)
        page.set_default_timeout(PATIENCE_MS)
        return page

    yield open_page
    for page in pages:
        if not page.is_closed():
            faults += page.get_by_text(FAULT).all_inner_texts()
            page.close()
    assert not faults
