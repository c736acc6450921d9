import { describe, expect, test } from "vitest";
import { judgeChange, nodeTests } from "../../../test/kit/judge-change.js";
import { lacks } from "../../../test/kit/run-test-gate.js";

describe.skipIf(lacks("python3", "-m", "pytest", "--version"))("a table of pytest's", () => {
  const cart = (body) => ({ "cart.py": `def total(items):\n    return ${body}\n` });
  const table = (rows) => ({
    "test_cart.py": `import pytest\nfrom cart import total\n\n@pytest.mark.parametrize("items, want", [${rows}])\ndef test_total(items, want):\n    assert total(items) == want\n`,
  });
  const base = { ...cart("sum(items)"), ...table("([1], 1), ([1, 2], 3)") };
  const dearer = { ...cart("sum(items) + 1"), ...table("([1], 2), ([1, 2], 4)") };

  test("gains a row and loses no test", async () => {
    expect((await judgeChange(base, table("([], 0), ([1], 1), ([1, 2], 3)"))).objections).toEqual({});
  });

  test("cannot be bent, unless one name declares all its rows", async () => {
    expect((await judgeChange(base, dearer)).objections).toEqual({ old_tests_hold: "FAIL" });
    const testsChanged = [{ test: "test_cart.py::test_total", reason: "A bag costs one" }];
    expect((await judgeChange(base, dearer, { testsChanged })).objections).toEqual({ old_tests_hold: "WARN" });
  });

  const known = { ...base, ...table("([1], 1), ([2], 9)"), "specproof.yaml": { knownFailures: ["test_total"] } };

  test("keeps its known failure when the rows are renumbered", async () => {
    const { objections } = await judgeChange(known, table("([], 0), ([1], 1), ([2], 9)"));
    expect(objections).toEqual({ gates_pass: "WARN" });
  });

  test.each([
    ["as well", "0"],
    ["instead", "9"],
  ])("fails when a row that passed breaks %s", async (_, body) => {
    expect((await judgeChange(known, cart(body))).verdict).toBe("FAIL");
  });
});

test("a loop of node:test's is declared by its title as the source has it", async () => {
  const project = (factor) => ({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "scale.js": `export const scale = (n) => n * ${factor};`,
    "scale.test.js": nodeTests(
      `import { scale } from "./scale.js";\nfor (const n of [1, 2]) test(\`scales \${n}\`, () => assert.equal(scale(n), n * ${factor}));`,
      { zero: "assert.equal(scale(0), 0);" },
    ),
  });
  const declaring = async (name) =>
    (await judgeChange(project(2), project(3), { testsChanged: [{ test: name, reason: "Threefold" }] })).objections;
  expect(await declaring(`scales \${n}`)).toEqual({ old_tests_hold: "WARN" });
  expect(await declaring("zero")).toEqual({ old_tests_hold: "FAIL" });
});
