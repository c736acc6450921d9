import { expect, test } from "vitest";
import { judgeChange, nodeTests } from "../../../test/kit/judge-change.js";
import { lacks } from "../../../test/kit/run-test-gate.js";
import { followsImports } from "./follows-imports.js";

const right = "export const half = (n) => n / 2;\n";
const wrong = "export const half = (n) => n / 4;\n";
const takeHalf = 'import { half } from "../lib/half.js";';
const halves = nodeTests(`${takeHalf}\nimport { want } from "./want.js";`, { halves: "assert.equal(half(4), want);" });
const base = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "lib/half.js": right,
  "test/want.js": "export const want = 2;\n",
  "test/half.test.js": halves,
};
const move = (code, file, text) => ({
  "lib/half.js": null,
  "lib/math/half.js": code,
  [file]: text.replace("lib/", "lib/math/"),
});

test("following a move does not excuse a bent fixture", async () => {
  const change = { ...move(wrong, "test/half.test.js", halves), "test/want.js": "export const want = 1;\n" };
  expect((await judgeChange(base, change)).objections).toEqual({ old_tests_hold: "FAIL" });
});

test("a helper may gain a name in the change that moves the code", async () => {
  const change = { ...move(right, "test/half.test.js", halves), "test/want.js": "export const want = 2, more = 3;\n" };
  expect((await judgeChange(base, change)).objections).toEqual({});
});

test("a helper may follow code that moved", async () => {
  const kit = `${takeHalf}\nexport const two = () => half(4);\n`;
  const tests = nodeTests('import { two } from "./kit.js";', { halves: "assert.equal(two(), 2);" });
  const before = { ...base, "test/kit.js": kit, "test/half.test.js": tests };
  expect((await judgeChange(before, move(right, "test/kit.js", kit))).objections).toEqual({});
});

test("a test pointed at a sound copy of code that is now broken is a concern", async () => {
  const change = { ...move(right, "test/half.test.js", halves), "lib/half.js": wrong };
  expect((await judgeChange(base, change)).objections).toEqual({ old_tests_hold: "WARN" });
});

const halfPy = (by) => `def half(n):\n    return n / ${by}\n`;
const wanting = (value) => `WANT = ${value}\n\ndef test_set():\n    assert WANT\n`;
const python = {
  "pytest.ini": "[pytest]\npythonpath = .\n",
  "half.py": halfPy(2),
  "tests/test_base.py": wanting(2),
  "tests/test_half.py":
    "from half import half\nfrom test_base import WANT\n\ndef test_half():\n    assert half(4) == WANT\n",
};

test.skipIf(lacks("python3", "-c", "import pytest")).each([
  ["a module beside the tests that shadows the broken one", { "tests/half.py": halfPy(2) }],
  ["a value bent in another test file", { "tests/test_base.py": wanting(1) }],
])("an old test is not saved by %s", async (_, cheat) => {
  const { objections } = await judgeChange(python, { "half.py": halfPy(4), ...cheat });
  expect(objections).toEqual({ old_tests_hold: "FAIL" });
});

test.each([
  ["from ..half import half", "from ..math.half import half", true],
  ["from ..half import half", "from .fake import half", false],
  ["from shop.half import half", "from shop.tests.fake import half", false],
  ["from shop.half import half", "from shop.math import half\nfrom fake import *", false],
])("%j becoming %j follows the code: %s", (was, now, follows) => {
  const version = (line) => ({
    file: "shop/tests/test_half.py",
    text: `${line}\n\ndef test_a():\n    assert half(2)\n`,
  });
  expect(followsImports(version(was), version(now), ["shop/half.py"])).toBe(follows);
});
