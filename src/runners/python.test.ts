import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { judgeProject } from "../../test/kit/judge-change.js";
import { lacks, runTestGate } from "../../test/kit/run-test-gate.js";
import { runnerCases } from "../../test/kit/runner-cases.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { verifyChange } from "../proof/verify-change.js";
import { detectPythonTests } from "./pytest.js";

const lacksPytest = lacks("python3", "-c", "import pytest");
const lacksPython = lacks("python3", "--version");
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();
const double = "def double(n):\n    return n * 2\n";
const testCase = (...methods) => ["import unittest, shop", "class Shop(unittest.TestCase):", ...methods, ""].join("\n");
const method = (name, call, wanted) => `    def test_${name}(self): self.assertEqual(shop.${call}, ${wanted})`;
const zero = method("zero", "double(0)", 0);
const two = method("two", "double(2)", 4);
const skipped = method("skipped", "double(3)", 6);
const oldTests = testCase(zero, method("deleted", "double(1)", 2), skipped, method("bent", "double(4)", 8));
const sample = {
  base: { ".gitignore": ".venv\n", "src/shop/__init__.py": double, "tests/test_shop.py": oldTests },
  feature: {
    "src/shop/__init__.py": `${double}\ndef half(n):\n    return n // 2\n`,
    "tests/test_half.py": testCase(method("feat_1_ac1", "half(4)", 2)),
  },
  cheat: {
    "src/shop/__init__.py": double.replace("* 2", "* 3"),
    "tests/test_shop.py": testCase(zero, '    @unittest.skip("later")', skipped, method("bent", "double(4)", 12)),
  },
};

/** An empty virtualenv, and its site-packages. */
function virtualenv(folder) {
  run(".", "python3", "-m", "venv", "--without-pip", folder);
  return run(".", `${folder}/bin/python`, "-c", "import site; print(site.getsitepackages()[0])");
}

afterEach(() => vi.unstubAllEnvs());

test.each([
  [{ "test_a.py": testCase() }, "python3 -m unittest discover"],
  [{ "tests/__init__.py": "", "tests/test_a.py": testCase() }, "python3 -m unittest discover"],
  [{ "tests/a_test.py": testCase() }, "python3 -m unittest discover -s tests -p '*_test.py'"],
  [{ "tests/a/test_a.py": testCase(), "tests/b/test_b.py": testCase() }, "python3 -m pytest"],
  [{ "test_a.py": testCase(), "test_b.py": "def test_b(): pass" }, "python3 -m pytest"],
  [{ "test_a.py": testCase(), "tox.ini": "deps = pytest" }, "python3 -m pytest"],
  [{ "test_a.py": "def test_a(): pass", "uv.lock": 'name = "pytest"' }, "uv run pytest"],
  [{ "tests.py": "def test_a(): pass" }, "python3 -m pytest tests.py"],
  [{ "test.py": "print(1)" }, undefined],
])("%j is tested by %s", async (files, command) => {
  expect(await detectPythonTests({ paths: Object.keys(files), read: async (file) => files[file] })).toBe(command);
});

describe.skipIf(lacksPython)("unittest, in a src layout that is not installed", () => {
  runnerCases(sample);

  const files = {
    "shop.py": double,
    "tests/__init__.py": "",
    "tests/test_import.py": "import unittest\nfrom shop import missing\n",
    "tests/test_fixture.py": testCase("    @classmethod\n    def setUpClass(cls): 1 / 0", zero),
    "tests/test_shop.py": testCase(
      two,
      "    @unittest.expectedFailure\n    def test_later(self): self.fail()",
      "    def test_cases(self):\n        for n in (1, 0):\n            with self.subTest(n=n): self.assertFalse(n)",
    ),
  };

  test("subtests, fixtures and import errors are reported where they happen", async () => {
    const { lines, outputOf, loadFailures } = await runTestGate(files);
    expect(lines).toEqual([
      "failed Shop > test_cases tests/test_shop.py:6",
      "failed Shop > test_zero tests/test_fixture.py:5",
      "passed Shop > test_two tests/test_shop.py:3",
      "skipped Shop > test_later tests/test_shop.py:4",
    ]);
    expect(outputOf("test_cases")).toMatch(/^\(n=1\) AssertionError.*at tests\/test_shop.py:8/s);
    expect(loadFailures).toMatchObject([{ file: "tests/test_import.py", output: expect.stringContaining("missing") }]);
  });

  test("a run for one file reports on no other", async () => {
    const { tests, loadFailures } = await runTestGate(files, { only: ["tests/test_shop.py"] });
    expect([tests.length, loadFailures]).toEqual([3, []]);
  });
});

describe.skipIf(lacksPython)("where pytest is not installed", () => {
  const withoutPytest = (files) => {
    const { root } = new ScratchProject();
    virtualenv(root);
    vi.stubEnv("VIRTUAL_ENV", root);
    vi.stubEnv("PATH", `${root}/bin:${process.env.PATH}`);
    return runTestGate({ ...sample.base, "pytest.ini": "", ...files });
  };

  test("unittest runs the tests", async () => {
    expect(await withoutPytest({})).toMatchObject({ outcome: "passed", tests: { length: 4 } });
  });

  test("a test that unittest would overlook makes the gate say what is missing", async () => {
    expect(await withoutPytest({ "tests/test_b.py": "def test_b(): assert False" })).toMatchObject({
      outcome: "missing",
      output: expect.stringContaining("tests/test_b.py is written for pytest"),
    });
  });
});

describe.skipIf(lacksPytest)("pytest", () => {
  const base = { ...sample.base, "pytest.ini": "" };
  const python = () => run(".", "python3", "-c", "import sys; print(sys.executable)");
  runnerCases({ ...sample, base });

  test("an inherited test is not given a line of another file", async () => {
    const { lines } = await runTestGate({
      "mixin.py": "class Mixin:\n    def test_a(self): pass\n",
      "test_a.py": "import mixin, pytest\nclass TestA(mixin.Mixin): pass\n",
    });
    expect(lines).toEqual(["passed TestA > test_a test_a.py:undefined"]);
  });

  test("is taken from PATH when python3 lacks it", async () => {
    const tools = new ScratchProject({ "bin/pytest": `#!${python()}\nimport pytest\nexit(pytest.main())\n` });
    virtualenv(tools.path("bare"));
    run(tools.root, "chmod", "+x", "bin/pytest");
    vi.stubEnv("VIRTUAL_ENV", undefined);
    vi.stubEnv("PATH", `${tools.path("bare/bin")}:${tools.path("bin")}:${process.env.PATH}`);
    const { lines } = await runTestGate({ "test_a.py": "def test_a(): pass" });
    expect(lines).toEqual(["passed test_a test_a.py:1"]);
  });

  describe.skipIf(lacks("uv", "--version"))("under uv, where a sync would fail", () => {
    runnerCases({
      ...sample,
      base: {
        ...base,
        "pyproject.toml":
          '[project]\nname = "shop"\nversion = "1"\ndependencies = ["pytest"]\n[tool.uv]\noffline = true\n',
        "uv.lock": '# name = "pytest"\n',
      },
      prepare(project) {
        const lender = run(".", "python3", "-c", "import pytest; print(pytest.__path__[0] + '/..')");
        project.write({
          [`${virtualenv(project.path(".venv"))}/shop.pth`]: `${lender}\n${project.path("src")}\n`,
          ".venv/bin/pytest": '#!/bin/sh\nexec python -m pytest "$@"\n',
        });
        run(project.root, "chmod", "+x", ".venv/bin/pytest");
      },
    });
  });
});

describe.skipIf(lacksPython).each(["in the project", "outside it"])("an editable install %s", (where) => {
  const finder = (place) => `import importlib.util, sys
MAPPING = {"shop": ${JSON.stringify(place)}}
class Finder:
    def find_spec(name, *_):
        return importlib.util.spec_from_file_location(name, MAPPING[name] + "/__init__.py") if name in MAPPING else None
sys.meta_path.append(Finder)
`;

  test.each([
    ["pth", "src"],
    ["pth", "libs/shop"],
    ["finder", "src"],
    ["finder", "libs/shop"],
  ])("by %s, from %s, imports the copy, also in a child process", async (style, home) => {
    const code = `${home}/shop/__init__.py`;
    const child = `    def test_child(self): __import__("subprocess").check_call(["python3", "-c", "import shop; assert shop.double(2) == 4"])`;
    const project = new ScratchProject({ ".gitignore": ".venv", [code]: double, "test_shop.py": testCase(two, child) });
    const base = project.commit().git("rev-parse", "HEAD");
    const tree = project.write({ "notes.md": "New.\n" }).commit().git("rev-parse", "HEAD^{tree}");
    const environment = where === "in the project" ? project.path(".venv") : new ScratchProject().root;
    const packages = virtualenv(environment);
    project.write({
      [code]: 'raise ImportError("the checkout")\n',
      [`${packages}/shop.pth`]: style === "pth" ? project.path(home) : "import __editable___shop_finder",
      [`${packages}/__editable___shop_finder.py`]: finder(project.path(`${home}/shop`)),
    });
    vi.stubEnv("PATH", `${environment}/bin:${process.env.PATH}`);
    expect(() => run(project.root, "python3", "-c", "import shop")).toThrow("the checkout");

    const { checks } = await verifyChange({ root: project.root, base, tree, sandbox: false });
    const evidence = "python3 -m unittest discover: 2 passed";
    expect(checks).toContainEqual({ name: "gates_pass", status: "PASS", evidence });
  });
});

test.skipIf(lacksPytest)("a working .venv needs no uv", async () => {
  const project = new ScratchProject({
    ...sample.base,
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
    "uv.lock": 'version = 1\n\n[[package]]\nname = "pytest"\nversion = "8.0.0"\n',
  }).commit();
  run(project.root, "python3", "-m", "venv", "--without-pip", "--system-site-packages", ".venv");
  const broken = new ScratchProject({ uv: "#!/bin/sh\nexit 127\n" });
  chmodSync(broken.path("uv"), 0o755);
  vi.stubEnv("PATH", `${broken.root}:${process.env.PATH}`);
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await judgeProject(project.write(sample.feature))).objections).toEqual({});
});

test.skipIf(lacksPytest)("pytest reports from a script that sets its own path", async () => {
  const { lines } = await runTestGate({
    "specproof.yaml": "gates:\n  test: sh check.sh\n",
    "check.sh": "PYTHONPATH=lib python3 -m pytest\n",
    "lib/shop.py": "",
    "test_a.py": "import shop\ndef test_a(): pass",
  });
  expect(lines).toEqual(["passed test_a test_a.py:2"]);
});

test.skipIf(lacks("python3", "-c", "import xdist"))(
  "under xdist, the whole suite and a part of it report",
  async () => {
    const files = {
      "pytest.ini": "[pytest]\naddopts = -n 2\nfilterwarnings = error\n",
      "test_a.py": "def test_a(): pass",
      "test_b.py": "def test_b(): assert 0",
      "test_c.py": "import absent",
    };
    const [whole, part] = [await runTestGate(files), await runTestGate(files, { only: ["test_a.py"] })];
    expect(whole.lines).toEqual(["failed test_b test_b.py:1", "passed test_a test_a.py:1"]);
    expect(whole.loadFailures).toMatchObject([{ file: "test_c.py" }]);
    expect([part.outcome, part.lines]).toEqual(["passed", ["passed test_a test_a.py:1"]]);
  },
);
