"""Opens a page in a real Chromium, and records what it requests and what goes wrong."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from playwright.sync_api import Page, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
ALL_DRAWN = "[...document.querySelectorAll('.figure')].every(figure => figure.querySelector('.main-svg'))"


@dataclass
class Visit:
    page: Page
    requests: list[str] = field(default_factory=list)
    """Every address asked for, but for the page itself and its inline data. None is let through."""
    errors: list[str] = field(default_factory=list)
    """Exceptions, console errors (a breach of the page's policy is one) and dialogs."""


@contextmanager
def open_page(path):
    """Yield a `Visit` once the file's figures are drawn. Skips the test where no Chromium is on PATH."""
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        pytest.skip("needs Chromium on PATH")
    address = Path(path).resolve().as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable)
        page = browser.new_page(viewport={"width": 1200, "height": 900}, offline=True)
        visit = Visit(page)

        def on_request(request):
            if request.url != address and not request.url.startswith(("data:", "blob:")):
                visit.requests.append(request.url)

        def on_dialog(dialog):
            visit.errors.append(f"dialog: {dialog.message}")
            dialog.dismiss()

        page.on("request", on_request)
        page.on("dialog", on_dialog)
        page.on("pageerror", lambda error: visit.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and visit.errors.append(message.text))
        try:
            page.goto(address)
            page.wait_for_function(f"() => {ALL_DRAWN}")
            yield visit
        finally:
            browser.close()
