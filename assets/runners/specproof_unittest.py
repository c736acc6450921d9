"""Stands in for `python -m unittest`, and appends one JSON record per result to records.jsonl, beside itself."""

import doctest
import importlib
import inspect
import os
import re
import sys
import traceback
import unittest

from specproof_python import NAMES, ONLY, PLACES, STOPS_AT_FAILURE, import_from_copy, is_within, now, record


def explain(error):
    frames = reversed(traceback.extract_tb(error[2]))
    return {
        "message": "".join(traceback.format_exception_only(*error[:2]))[:20000],
        "stack": "\n".join(f"{frame.filename}:{frame.lineno}: in {frame.name}" for frame in frames),
    }


def file_of(module):
    return getattr(sys.modules.get(module), "__file__", None)


def describe(test):
    if isinstance(test, doctest.DocTestCase):
        return {"file": test._dt_test.filename, "suite": [], "name": test.id()}
    file = file_of(type(test).__module__)
    name = test.id().removeprefix(f"{type(test).__module__}.{type(test).__qualname__}.")
    code = getattr(inspect.unwrap(getattr(type(test), name, None)), "__code__", None)
    line = code.co_firstlineno if code and code.co_filename == file else None
    return {"file": file, "line": line, "suite": [type(test).__name__], "name": name}


def is_wanted(test):
    if ONLY is None:
        return True
    place = describe(test)
    return place["file"] in ONLY and (NAMES is None or (*place["suite"], place["name"]) in NAMES)


def flatten(suite):
    for test in suite:
        yield from flatten(test) if isinstance(test, unittest.TestSuite) else [test]


class Loader(unittest.TestLoader):
    def _get_module_from_name(self, name):
        """Discovery keeps only the text of an import error, and loses the file."""
        base = os.path.join(self._top_level_dir, *name.split("."))
        file = os.path.join(base, "__init__.py") if os.path.isdir(base) else base + ".py"
        return load(name, file)


def load(name, file):
    record(type="opened", file=file)
    try:
        return importlib.import_module(name)
    except unittest.SkipTest:
        raise
    except BaseException:
        if ONLY is None or file in ONLY or file.endswith("__init__.py"):
            record(type="load_failure", file=file, **explain(sys.exc_info()))
        raise
    finally:
        record(type="closed", file=file)


class Result(unittest.TextTestResult):
    """A test with subtests is one result. The first failure stands."""

    outcome = None
    waiting = ()
    # The end of the test before, so that a class's fixture counts with its first test.
    since = None

    def startTestRun(self):
        super().startTestRun()
        self.since = now()

    def startTest(self, test):
        super().startTest(test)
        self.outcome = {"status": "skipped"}
        record(type="opened", file=describe(test)["file"])

    def stopTest(self, test):
        super().stopTest(test)
        # The loader's stand-in for a file that did not import.
        if type(test).__module__ != "unittest.loader":
            times = {"from": self.since, "to": now()}
            record(type="test", **describe(test), **(self.outcome or {"status": "skipped"}), **times)
        self.since = now()
        record(type="closed", file=describe(test)["file"])
        self.outcome = None

    def note(self, test, **outcome):
        if isinstance(test, unittest.TestCase):
            if (self.outcome or {}).get("status") != "failed":
                self.outcome = outcome
            return
        # A class's or a module's fixture, named as in `setUpClass (tests.test_shop.Cart)`.
        fixture, owner = re.fullmatch(r"(\w+) \((.*)\)", test.id()).groups()
        held = [one for one in self.waiting if f"{type(one).__module__}.{type(one).__qualname__}.".startswith(owner + ".")]
        if fixture.startswith("setUp"):
            for one in held:
                record(type="test", **describe(one), **outcome)
        elif held and outcome.pop("status") == "failed":
            record(type="load_failure", file=describe(held[0])["file"], **outcome)

    def addSuccess(self, test):
        super().addSuccess(test)
        self.note(test, status="passed")

    def addSkip(self, test, reason):
        super().addSkip(test, reason)
        self.note(test, status="skipped")

    def addError(self, test, err):
        self.note(test, status="failed", **explain(err))
        super().addError(test, err)

    def addFailure(self, test, err):
        self.note(test, status="failed", **explain(err))
        super().addFailure(test, err)

    def addSubTest(self, test, subtest, err):
        if err is not None:
            why = explain(err)
            label = subtest.id().removeprefix(test.id()).strip()
            self.note(test, status="failed", message=f"{label} {why['message']}", stack=why["stack"])
        super().addSubTest(test, subtest, err)

    def addUnexpectedSuccess(self, test):
        super().addUnexpectedSuccess(test)
        self.note(test, status="failed", message="it passes, but is marked as an expected failure")


class Runner(unittest.TextTestRunner):
    resultclass = Result

    def run(self, test):
        self.failfast = STOPS_AT_FAILURE
        Result.waiting = list(filter(is_wanted, flatten(test)))
        return super().run(test if ONLY is None else unittest.TestSuite(Result.waiting))


def pytest_files():
    for folder, folders, names in os.walk(os.getcwd()):
        if "pyvenv.cfg" in names:
            folders.clear()
        folders[:] = sorted(one for one in folders if not re.fullmatch(r"\..*|build|dist|node_modules", one))
        yield from (os.path.join(folder, name) for name in sorted(names) if re.fullmatch(r"(test_.*|.*_test|conftest)\.py", name))


def run_without_pytest():
    """Runs the files that pytest would, unless that would leave out a test or a fixture."""
    files = list(pytest_files())
    for file in files:
        with open(file, "rb") as source:
            needs = re.search(rb"(?m)^(import pytest|from pytest|(async )?def test|class Test\w*(\((object)?\))?:)", source.read())
        if needs:
            sys.exit(f"{os.path.relpath(file)} is written for pytest: No module named pytest")
    record(type="started")
    suite, loaded = unittest.TestSuite(), True
    for file in files:
        top = os.path.dirname(file)
        while is_within(top, PLACES["folder"]) and os.path.exists(os.path.join(top, "__init__.py")):
            top = os.path.dirname(top)
        sys.path.insert(0, top)
        try:
            module = load(os.path.relpath(file, top)[:-3].replace(os.sep, "."), file)
            if module.__file__ != file:
                record(type="load_failure", file=file, message=f"{module.__file__} has the same module name; rename one")
            suite.addTests(unittest.defaultTestLoader.loadTestsFromModule(module))
        except unittest.SkipTest:
            pass
        except (Exception, SystemExit):
            loaded = False
    sys.exit(not (Runner().run(suite).wasSuccessful() and loaded))


if __name__ == "__main__":
    sys.path[0] = os.getcwd()
    import_from_copy()
    # Tests see the command line as it would be without this script.
    sys.argv[0] = "python -m unittest"
    if sys.argv[1:] == ["--without-pytest"]:
        del sys.argv[1:]
        run_without_pytest()
    record(type="started")
    unittest.main(module=None, testLoader=Loader(), testRunner=Runner)
