"""A pytest plugin that notes what a test left on the Playwright page that a fixture gave it."""

import base64
from contextlib import suppress

import pytest

TIMEOUT = 5000


def page_of(item):
    for value in getattr(item, "funcargs", {}).values():
        if type(value).__name__ == "Page" and str(type(value).__module__).startswith("playwright.sync_api"):
            return value
    return None


def listen(page, errors):
    def hear(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location.get('url')})")

    page.on("console", hear)
    page.on("pageerror", lambda error: errors.append(f"Uncaught {error.stack or error.message}"))


def look(page, has_failed):
    """It must never be why a test fails: the page may be closed, or hang."""
    seen = {"url": page.url}
    with suppress(Exception):
        view = page.screenshot(type="jpeg", quality=60, scale="css", caret="initial", timeout=TIMEOUT)
        seen["view"] = base64.b64encode(view).decode()
    with suppress(Exception):
        seen["snapshot"] = page.locator("body").aria_snapshot(timeout=TIMEOUT) if has_failed else None
    return seen


class Pages:
    def __init__(self):
        self.seen = {}

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item):
        page, errors = page_of(item), []
        if page:
            listen(page, errors)
        outcome = yield
        if page and page.url != "about:blank":
            seen = look(page, outcome.excinfo is not None)
            self.seen[item.nodeid] = {**seen, "errors": list(dict.fromkeys(errors))[:20]}
