"""A pytest plugin that appends one JSON record per result to records.jsonl, beside itself."""

import os
import re
from pathlib import Path

import pytest
from specproof_python import HERE, ONLY, forget, import_from_copy, record

# Processes that the tests start must not load this plugin.
forget("PYTEST_PLUGINS", ",", __name__)
forget("PYTHONPATH", os.pathsep, HERE)
import_from_copy()


def explain(report):
    lines = report.longreprtext.splitlines()
    errors = [line[1:].removeprefix("   ") for line in lines if line.startswith("E ")]
    frames = [line for line in reversed(lines) if re.search(r":\d+: in ", line[:500])]
    return {"message": "\n".join(errors or lines)[:20000], "stack": "\n".join(frames)}


class Recorder:
    def __init__(self, root):
        self.root = root
        self.outcomes = {}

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
        record(type="opened", file=self.file_of(nodeid))

    def pytest_runtest_logreport(self, report):
        """Set-up, the call, subtests and tear-down each report. The first failure stands."""
        if self.outcomes.get(report.nodeid, {}).get("status") == "failed":
            return
        if report.failed:
            self.outcomes[report.nodeid] = {"status": "failed", **explain(report)}
        elif report.skipped or report.when == "call":
            self.outcomes[report.nodeid] = {"status": "passed" if report.passed else "skipped"}

    def pytest_runtest_logfinish(self, nodeid, location):
        path, bracket, parameters = nodeid.partition("::")[2].partition("[")
        *suite, name = path.split("::")
        file = self.file_of(nodeid)
        # An inherited test is written in another file.
        is_here = location[1] is not None and os.path.join(self.root, location[0]) == file
        line = location[1] + 1 if is_here else None
        outcome = self.outcomes.pop(nodeid, {"status": "skipped"})
        record(type="test", file=file, line=line, suite=suite, name=name + bracket + parameters, **outcome)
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
    config.option.maxfail = 0
    config.option.tbstyle = "short"
    # Otherwise it is left in the project, and --last-failed lets one run narrow the next.
    if hasattr(config, "cache"):
        config.cache._cachedir = Path(HERE, "cache")
    config.pluginmanager.register(Recorder(str(config.rootpath)))
    record(type="started")


def pytest_ignore_collect(collection_path):
    unwanted = ONLY is not None and collection_path.is_file() and str(collection_path) not in ONLY
    return True if unwanted and collection_path.name != "__init__.py" else None
