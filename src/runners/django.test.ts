import { describe, expect, test } from "vitest";
import { lacks, runTestGate } from "../../test/kit/run-test-gate.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { readFolderRules } from "../proof/gates/read-rules.js";

const testCase = (...methods) =>
  ["from django.test import TestCase", "class Shop(TestCase):", ...methods, ""].join("\n");
const site = {
  "manage.py": [
    "import os, sys",
    'os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")',
    "from django.core.management import execute_from_command_line",
    "execute_from_command_line(sys.argv)",
  ].join("\n"),
  "settings.py": 'INSTALLED_APPS = ["shop"]\nDATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}\n',
  "shop/__init__.py": "",
  "shop/tests.py": testCase("    def test_a(self): pass", "    def test_b(self): self.assertEqual(1, 2)"),
};
const gate = (command) => ({ "specproof.yaml": `gates:\n  test: ${command}\n` });

test.each([
  [{ "requirements.txt": "pytest" }, "python3 manage.py test"],
  [{ Makefile: "test:\n\tcoverage run manage.py test -v 2 --settings=ci\n" }, "python3 manage.py test --settings=ci"],
  [{ "pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = settings", "test_c.py": "" }, "python3 -m pytest"],
  [{ "test_c.py": "def test_c(db): pass" }, "python3 -m pytest"],
])("a Django project with %j is tested by %s", async (files, command) => {
  expect((await readFolderRules(new ScratchProject({ ...site, ...files }).root)).gates).toMatchObject([{ command }]);
});

describe.skipIf(lacks("python3", "-c", "import django"))("manage.py test", () => {
  test("reports each test and each file that does not load, under the project's own runner", async () => {
    const { lines, loadFailures, outputOf, output } = await runTestGate({
      ...site,
      ...gate("PYTHONPATH=. python3 manage.py test --parallel 2 --failfast --testrunner own.Own"),
      "own.py": 'from django.test.runner import DiscoverRunner\nclass Own(DiscoverRunner): print("own runner")\n',
      "shop/test_more.py": "import absent",
    });
    expect(lines).toEqual(["failed Shop > test_b shop/tests.py:4", "passed Shop > test_a shop/tests.py:3"]);
    expect(outputOf("test_b")).toContain("1 != 2");
    expect([loadFailures, output]).toMatchObject([
      [{ file: "shop/test_more.py" }],
      expect.stringContaining("own runner"),
    ]);
  });

  test("runs a part of the suite", async () => {
    const files = { ...site, "shop/test_more.py": testCase("    def test_c(self): pass") };
    expect((await runTestGate(files, { only: ["shop/test_more.py"] })).lines).toEqual([
      "passed Shop > test_c shop/test_more.py:3",
    ]);
  });

  test("a migration that fails is not taken for a suite with no tests", async () => {
    const migration =
      'from django.db import migrations as m\nclass Migration(m.Migration):\n    operations = [m.RunSQL("nonsense")]\n';
    const run = await runTestGate({
      ...site,
      "shop/migrations/__init__.py": "",
      "shop/migrations/0001_a.py": migration,
    });
    expect([run.outcome, run.tests, run.output]).toEqual(["failed", undefined, expect.stringContaining("nonsense")]);
  });
});
