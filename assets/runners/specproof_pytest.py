"""A pytest plugin that appends one JSON record per result to records.jsonl, beside itself."""

import os
import re
import sys
from pathlib import Path

import pytest
from specproof_pages import Pages
from specproof_python import HERE, NAMES, ONLY, STOPS_AT_FAILURE, TEST_SECONDS, forget, import_from_copy, now, record

# Processes that the tests start must not load this plugin.
forget("PYTEST_PLUGINS", ",", __name__)
forget("PYTHONPATH", os.pathsep, HERE)
import_from_copy()

BROWSER_MARK = "specproof_browser"


def explain(report):
    lines = report.longreprtext.splitlines()
    errors = [line[1:].removeprefix("   ") for line in lines if line.startswith("E ")]
    frames = [line for line in reversed(lines) if re.search(r":\d+: in ", line[:500])]
    return {"message": "\n".join(errors or lines)[:20000], "stack": "\n".join(frames)}


def names_of(nodeid):
    path, bracket, parameters = nodeid.partition("::")[2].partition("[")
    *suite, name = path.split("::")
    return (*suite, name + bracket + parameters)


def uses_browser(report):
    """pytest-playwright names each test after its browser. That also shows from xdist's workers, which lack this plugin."""
    return BROWSER_MARK in report.keywords or re.search(r"[\[-](chromium|firefox|webkit)[\]-]", report.nodeid)


class Recorder:
    def __init__(self, root, pages):
        self.root = root
        self.pages = pages
        self.outcomes = {}
        self.starts = {}
        self.browsing = set()

    def file_of(self, nodeid):
        return os.path.join(self.root, nodeid.split("::")[0])

    def pytest_collectstart(self, collector):
        if isinstance(collector, pytest.Module):
            record(type="opened", file=self.file_of(collector.nodeid))

    def pytest_collectreport(self, report):
        if report.failed:
            record(type="load_failure", file=self.file_of(report.nodeid), **explain(report))
        else:
            record(type="closed", file=self.file_of(report.nodeid))

    def pytest_runtest_logstart(self, nodeid):
        self.starts[nodeid] = now()
        record(type="opened", file=self.file_of(nodeid))

    def pytest_runtest_logreport(self, report):
        """Set-up, the call, subtests and tear-down each report. The first failure stands."""
        if report.when == "call" and "playwright" in sys.modules and uses_browser(report):
            self.browsing.add(report.nodeid)
        if self.outcomes.get(report.nodeid, {}).get("status") == "failed":
            return
        if report.failed:
            self.outcomes[report.nodeid] = {"status": "failed", **explain(report)}
        elif report.skipped or report.when == "call":
            self.outcomes[report.nodeid] = {"status": "passed" if report.passed else "skipped"}

    def pytest_runtest_logfinish(self, nodeid, location):
        *suite, name = names_of(nodeid)
        file = self.file_of(nodeid)
        # An inherited test is written in another file.
        is_here = location[1] is not None and os.path.join(self.root, location[0]) == file
        line = location[1] + 1 if is_here else None
        outcome = self.outcomes.pop(nodeid, {"status": "skipped"})
        if nodeid in self.browsing:
            outcome["through"] = "page"
        outcome["page"] = self.pages.seen.pop(nodeid, None)
        times = {"from": self.starts.pop(nodeid, None), "to": now()}
        record(type="test", file=file, line=line, suite=suite, name=name, **outcome, **times)
        record(type="closed", file=file)


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config):
    # xdist's workers do not load this plugin, and would collect every file.
    if ONLY is not None and hasattr(config.option, "numprocesses"):
        config.option.numprocesses = 0
    yield


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    config.option.continue_on_collection_errors = True
    config.option.maxfail = int(STOPS_AT_FAILURE)
    config.option.tbstyle = "short"
    # Otherwise it is left in the project, and --last-failed lets one run narrow the next.
    if hasattr(config, "cache"):
        config.cache._cachedir = Path(HERE, "cache")
    pages = Pages()
    # Nobody looks at the page of a mutant.
    if not STOPS_AT_FAILURE:
        config.pluginmanager.register(pages)
    config.pluginmanager.register(Recorder(str(config.rootpath), pages))
    record(type="started")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """A row may be named after a value that differs between runs. Where one is not found, its whole table runs."""
    if NAMES is None:
        return

    def table_of(names):
        return (*names[:-1], names[-1].partition("[")[0])

    tables = set(map(table_of, NAMES - {names_of(item.nodeid) for item in items}))
    items[:] = [item for item in items if names_of(item.nodeid) in NAMES or table_of(names_of(item.nodeid)) in tables]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    """Whoever's fixture gave it, a page or a browser is known by its class."""
    for value in getattr(item, "funcargs", {}).values():
        kind = type(value)
        if str(kind.__module__).startswith("playwright.") and kind.__name__ in ("Page", "BrowserContext", "Browser"):
            item.keywords[BROWSER_MARK] = True
            if TEST_SECONDS and kind.__name__ != "Browser":
                value.set_default_timeout(TEST_SECONDS * 1000)


@pytest.hookimpl(tryfirst=True)
def pytest_ignore_collect(collection_path):
    """The first answer counts, and a project's own hook may answer for every file."""
    unwanted = ONLY is not None and collection_path.is_file() and str(collection_path) not in ONLY
    return True if unwanted and collection_path.name != "__init__.py" else None
