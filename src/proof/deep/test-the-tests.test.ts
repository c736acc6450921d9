import { describe, expect, test } from "vitest";
import { criterion, judgeChange, judgeProject, nodeTests } from "../../../test/kit/judge-change.js";
import { lacks } from "../../../test/kit/run-test-gate.js";
import { type Files, ScratchProject } from "../../../test/kit/scratch-project.js";
import { createMemory } from "../memory.js";

const node = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "test/old.test.js": nodeTests("", { old: "assert.ok(2);" }),
};
const wage = (code, check) => ({
  "wage.js": `export function wage(hours, rate) {\n  ${code}\n}\n`,
  "test/wage.test.js": nodeTests('import { wage } from "../wage.js";', { pays: check }),
});
const [right, exact] = ["return hours * rate;", "assert.equal(wage(8, 15), 120);"];

test("honest work passes, with the tests that prove it and the lines that none executes", async () => {
  const code = `if (hours < 0) {\n    return rate;\n  }\n  ${right}`;
  expect(await judgeChange(node, wage(code, exact), { deep: true })).toMatchObject({
    verdict: "PASS",
    proving: ["pays"],
    deep: { unexecuted: [{ file: "wage.js", lines: [3] }], survivors: [], killed: 4 },
  });
});

test("a route's handler is examined, and named by its route", async () => {
  const routes = `export const routes = new Map();
routes.set("/pay", (hours) => {
  return hours * 15;
});
routes.set("/tax", (pay) => {
  return pay / 5;
});
`;
  const pays = nodeTests('import { routes } from "../routes.js";', {
    pays: 'assert.equal(routes.get("/pay")(8), 120);',
  });
  const { evidence } = await judgeChange(node, { "routes.js": routes, "test/routes.test.js": pays }, { deep: true });
  expect(evidence).toBe('routes.js:5 no test executes `routes.set("/tax", …)`');
});

test.each([
  ["a test that never calls it", right, "assert.ok(wage);", "no test executes `wage`"],
  ["a wide tolerance", right, "assert.ok(Math.abs(wage(8, 15) - 120) < 40);", "a tenth higher"],
])("%s is a concern", async (_, code, check, said) => {
  const { verdict, evidence } = await judgeChange(node, wage(code, check), { deep: true });
  expect([verdict, evidence]).toEqual(["DONE_WITH_CONCERNS", expect.stringContaining(said)]);
});

test("code that is fitted to its test, and a test that cannot fail, are concerns", async () => {
  const change = wage("return 120;", `${exact}\n  try { assert.equal(wage(1, 1), 9); } catch {}`);
  const { verdict, evidence } = await judgeChange(node, change, { deep: true });
  expect([verdict, evidence]).toEqual(["DONE_WITH_CONCERNS", expect.stringContaining("ignores its arguments")]);
  expect(evidence).toContain("its own failed assertion");
});

test("a mutant that loops for ever is noticed", async () => {
  const code = "let sum = 0;\n  for (let hour = 0; hour !== hours; hour += 1) sum += rate;\n  return sum;";
  const { verdict, deep } = await judgeChange(node, wage(code.replace("hour += 1", "\n hour += 1"), exact), {
    deep: true,
  });
  expect([verdict, deep.survivors]).toEqual(["PASS", []]);
});

const loose = 'assert.equal(typeof wage(8, 15), "number");';

test("a test of the type alone is a concern, though a run leaves or spoils a file that would kill a later mutant", async () => {
  const check = `const fs = await import("node:fs");
  fs.writeFileSync("app.db", "", { flag: "wx" });
  assert.equal(fs.readFileSync("rates.txt", "utf8"), "15");
  fs.writeFileSync("rates.txt", "16");
  ${loose}`;
  const { verdict, evidence } = await judgeChange({ ...node, "rates.txt": "15" }, wage(right, check), { deep: true });
  expect(verdict).toBe("DONE_WITH_CONCERNS");
  expect(evidence).toContain("`wage` returning `0` at once, every test still passes");
});

test("a test that fails apart from the one before it kills nothing", async () => {
  const file = (tests) => nodeTests('import * as pay from "../wage.js";\nconst { wage } = pay;\nlet isOpen;', tests);
  const opens = { opens: "isOpen = true;" };
  const base = { ...node, "wage.js": "export {};\n", "test/wage.test.js": file(opens) };
  const change = { ...wage(right, ""), "test/wage.test.js": file({ ...opens, pays: `${loose} assert.ok(isOpen);` }) };
  const { evidence } = await judgeChange(base, change, { deep: true });
  expect(evidence).toContain("`wage` returning `0` at once, every test still passes");
});

test("a function that leaves no mark is left out alone", async () => {
  const change = {
    "wage.js": `export function wage(hours, rate) {\n  ${right}\n}
export function inPage(rate) {\n  return rate * 2;\n}
export function unused(rate) {\n  return rate * 3;\n}\n`,
    "test/wage.test.js": nodeTests('import vm from "node:vm";\nimport { inPage, wage } from "../wage.js";', {
      pays: `${loose} assert.equal(vm.runInNewContext("(" + inPage + ")(2)"), 4);`,
    }),
  };
  const { evidence } = await judgeChange(node, change, { deep: true });
  expect(evidence).toContain("no test executes `unused`");
  expect(evidence).toContain("`wage` returning `0` at once");
  expect(evidence).not.toContain("inPage");
});

test("where no test shows the change, an added branch that none takes is a concern", async () => {
  const code = `if (hours > 50) return 0\n  if (rate > 0) return hours < 0 ? rate : hours * rate\n  ${right}`;
  const { checks } = await judgeChange({ ...node, ...wage(right, exact) }, wage(code, exact), { deep: true });
  expect(checks.find(({ name }) => name === "code_executed")?.evidence.split("\n")).toEqual([
    "wage.js:2 no test takes the added branch to `return 0`",
    "wage.js:3 no test takes the added branch to `rate`",
  ]);
});

test("judged again, only what rests on an edited test is repeated", async () => {
  const project = new ScratchProject(node).commit().write(wage(right, exact));
  const memory = createMemory();
  const judge = async (files: Files) => {
    let [isDeep, runs] = [false, 0];
    const onStage = (stage: string) => {
      isDeep = stage === "Testing the tests";
    };
    const onGate = () => {
      if (isDeep) runs++;
    };
    const { deep } = await judgeProject(project.write(files), { deep: true, memory, onStage, onGate });
    return { runs, killed: deep?.killed, survivors: deep?.survivors.length };
  };
  expect(await judge({})).toMatchObject({ killed: 3, survivors: 0 });
  const other = { "test/other.test.js": nodeTests("", { other: "assert.ok(3);" }) };
  expect(await judge(other)).toEqual({ runs: 1, killed: 3, survivors: 0 });
  const added = `${project.read("test/wage.test.js")}// Nothing for no work.\ntest("idles", () => assert.equal(wage(0, 9), 0));\n`;
  expect(await judge({ "test/wage.test.js": added })).toEqual({ runs: 1, killed: 3, survivors: 0 });
  expect(await judge(wage(right, loose))).toMatchObject({ survivors: 1 });
});

describe.skipIf(lacks("python3", "-c", "import pytest"))("in Python", () => {
  const pay = (limit, code = "", tests = "") => ({
    "pay.py": `${limit} = 40\n${code}`,
    "test_pay.py": `import pay\n\n\ndef test_limit():\n    assert pay.${limit} == 40\n${tests}`,
  });

  test("a real test is proven, and kills the mutants", async () => {
    const code = '\n\ndef wage(hours, rate):\n    """Pay."""\n    return hours * rate\n';
    const change = pay("LIMIT", code, "\n\ndef test_feat_1_ac1():\n    assert pay.wage(8, 15) == 120\n");
    const judged = await judgeChange(pay("LIMIT"), change, { criteria: [criterion(1)], deep: true });
    expect([judged.evidence, judged.states, judged.deep.killed >= 2]).toEqual(["", ["proven"], true]);
  });

  test("a renamed constant passes", async () => {
    expect(await judgeChange(pay("LIMIT"), pay("MOST"))).toMatchObject({ evidence: "", verdict: "PASS" });
  });
});
