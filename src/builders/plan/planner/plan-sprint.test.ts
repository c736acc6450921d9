import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { feature, sampleSpec, specFile, specId, sprintId } from "../../../../test/kit/sample-spec.js";
import { ScratchProject } from "../../../../test/kit/scratch-project.js";
import { readPlan } from "../../../formats/plan/read-plan.js";
import { estimateTokens } from "../../../models/model.js";
import { findSpec } from "../../../sprints/find-spec.js";
import { loadSprints } from "../../../sprints/load-sprints.js";
import { planSprint } from "./plan-sprint.js";

const node = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "src/loan.js": "export function loanDays(book) {\n  return 14;\n}\n",
  "test/loan.test.js": 'import test from "node:test";\ntest("lends for a fortnight", () => {});\n',
};
const outline = (path, more = {}) => ({ files: [{ path, exports: ["lateFee(days)"], task: "Two a day." }], ...more });
const start = (files, more = {}) => new ScratchProject({ [specFile]: sampleSpec(more), ...files }).commit();

/** Plans the first sprint with a scripted planner, whose last reply repeats. */
async function plan(project, replies, options = {}) {
  const found = findSpec(project.root, specId);
  const [sprint] = loadSprints(project.root, found, { write: false }).sprints;
  const requests = [];
  const ask = async ({ messages }) => {
    const reply = replies[Math.min(requests.length, replies.length - 1)];
    requests.push(messages.map(({ content }) => content).join("\n"));
    return reply.kind ? reply : { kind: "reply", text: typeof reply === "string" ? reply : JSON.stringify(reply) };
  };
  const result = await planSprint({ folder: project.root, spec: found.spec, sprint, ask, ...options });
  if (result.kind === "plan") expect(readPlan(JSON.stringify(result.document), "plan.json").diagnostics).toEqual([]);
  return { ...result, ...result.document, requests, sprint };
}

test("an outline becomes a strictly valid plan whose code waits for its named tests", async () => {
  const { steps, planned_from, criteria_tests, sprint } = await plan(start(node), [outline("./src/fee.js")]);
  expect(steps).toMatchObject([
    {
      file_output: "test/fee.test.js",
      depends_on: [],
      prompt: expect.stringContaining(`test("${criteria_tests[0].tests[0]}"`),
    },
    { file_output: "src/fee.js", depends_on: [1] },
  ]);
  expect(criteria_tests).toEqual([{ criterion: "feat-1/AC1", tests: [expect.stringMatching(/^a book is late/)] }]);
  expect(planned_from).toBe(sprint.inputHash);
});

test.each([
  ["modules", node, "src/fee.js", "test/fee.test.js", 'import { lateFee } from "../src/fee.js";'],
  ["CommonJS", { "package.json": {} }, "fee.js", "test/fee.test.js", 'const { lateFee } = require("../fee.js");'],
  [
    "TypeScript with tests beside the code",
    { "package.json": { scripts: { test: "vitest run" } }, "lib/a.spec.ts": 'import { a } from "./a";\n' },
    "lib/fees/fee.ts",
    "lib/fees/fee.spec.ts",
    'import { expect, test } from "vitest";\nimport { lateFee } from "./fee";',
  ],
  [
    "Python in src",
    { "tests/test_a.py": "from desk import a\n" },
    "src/desk/fee.py",
    "tests/test_fee.py",
    "from desk.fee import lateFee\n\n\ndef test_a_book_is_late",
  ],
  ["Python with no tests yet", {}, "fee.py", "test_fee.py", "from fee import lateFee"],
  ["Go", { "go.mod": "module desk\n" }, "desk/fee.go", "desk/fee_test.go", "TestABookIsLate"],
])("tests are placed, named and given their imports: %s", async (_, files, source, testFile, text) => {
  const { steps } = await plan(start(files), [outline(source)]);
  expect(steps[0]).toMatchObject({ file_output: testFile, prompt: expect.stringContaining(text) });
});

test("in another language, the planner says where the tests go", async () => {
  const { steps, requests } = await plan(start({ "src/lib.rs": "" }), [
    outline("src/lib.rs", { test_file: "tests/fee.rs" }),
  ]);
  expect([steps[0].file_output, requests[0]]).toEqual(["tests/fee.rs", expect.stringContaining('"test_file"')]);
});

test("files are written in order of use, with their imports, and listed tests are dropped", async () => {
  const files = [
    { path: "src/fee.js", exports: ["function lateFee(days) {"], task: "Multiply by dailyRate, after loanDays." },
    { path: "test/loan.test.js", exports: [], task: "Test it." },
    { path: "src/rate.js", exports: ["dailyRate()"], task: "Return 2." },
  ];
  const { steps, context } = await plan(start(node), [{ files, read: ["src/loan.js", "src/imagined.js"] }]);
  expect(steps.map((step) => step.file_output)).toEqual(["test/fee.test.js", "src/rate.js", "src/fee.js"]);
  expect(steps[2].prompt).toContain('import { loanDays } from "./loan.js";\nimport { dailyRate } from "./rate.js";');
  expect(context.files_context).toEqual({ "src/loan.js": "LOAD" });
});

test("only real old tests of changed code are declared, and a step updates them", async () => {
  const tests_changed = ["lends for a fortnight", "imagined"].map((name) => ({
    test: name,
    reason: "Loans are longer.",
  }));
  const changing = await plan(start(node), [outline("src/loan.js", { tests_changed })]);
  expect(changing.tests_changed).toEqual([tests_changed[0]]);
  expect(changing.steps.map((step) => step.file_output)).toEqual(["test/loan.test.js", "src/loan.js"]);
  expect(changing.steps[0].prompt).toMatch(/Add tests to.*- lends for a fortnight: Loans are longer/s);
  expect((await plan(start(node), [outline("src/fee.js", { tests_changed })])).tests_changed).toBeUndefined();
});

test("a sprint that landed before rewrites its own tests, and says so", async () => {
  const project = start(node)
    .write({ "src/fee.js": "", "test/fee.test.js": "" })
    .commit(`Fee\n\nSprint: ${sprintId(1)}`);
  project.write({ "test/a.test.js": "" }).commit(`Other\n\nSprint: ${sprintId(10)}`);
  const { steps, tests_changed } = await plan(project, [outline("src/fee.js")]);
  expect([steps[0].file_output, tests_changed]).toMatchObject(["test/fee.test.js", [{ test: "test/fee.test.js" }]]);
});

test("problems are fed back, and three bad replies fail the sprint", async () => {
  const repaired = await plan(start(node), ["no plan", outline(".claude/fee.js"), outline("src/fee.js")]);
  expect([repaired.kind, repaired.requests[2]]).toEqual([
    "plan",
    expect.stringContaining("may not write .claude/fee.js"),
  ]);
  const failed = await plan(start(node), [outline("../fee.js")]);
  expect([failed.kind, failed.requests.length, failed.reason]).toEqual([
    "failed",
    3,
    expect.stringContaining("../fee.js"),
  ]);
});

test("a file that the sprint names and the outline lacks is raised once", async () => {
  const project = start(node, { features: [feature(1, { description: "Put it in src/fines.js." })] });
  const { kind, requests } = await plan(project, [outline("src/fee.js")]);
  expect([kind, requests.length, requests[1]]).toEqual(["plan", 2, expect.stringContaining("names src/fines.js")]);
});

const stating = {
  description: "lateFee(days) in src/fee.js charges two a day.",
  acceptanceCriteria: ["AC1: When a book is late, lateFee(3) returns 6."],
};

test("the function and file that the sprint states replace the planner's own", async () => {
  const strayed = { files: [{ path: "src/loan.js", exports: ["fine"], task: "Something else." }] };
  const { steps } = await plan(start(node, { features: [feature(1, stating)] }), [strayed]);
  expect(steps[0].prompt).toContain('import { lateFee } from "../src/fee.js";');
  expect(steps[1]).toMatchObject({
    file_output: "src/fee.js",
    prompt: expect.not.stringMatching(/\bfine\b|Something/),
  });
});

test("a plan of several files that never defines a stated function is not used", async () => {
  const files = ["src/fee.js", "src/rate.js"].map((path) => ({ path, exports: ["other()"], task: "Do it." }));
  const result = await plan(start(node, { features: [feature(1, stating)] }), [{ files }]);
  expect(result).toMatchObject({ kind: "failed", reason: expect.stringContaining("The criteria call lateFee") });
});

test("an AGENTS.md that links to another file of the project is read", async () => {
  const project = start({ ...node, "CLAUDE.md": "Count in cents." });
  symlinkSync("CLAUDE.md", project.path("AGENTS.md"));
  expect((await plan(project, [outline("src/fee.js")])).requests[0]).toContain("Count in cents.");
});

test("a stop is passed on at once", async () => {
  const { kind, requests } = await plan(start(node), [{ kind: "stop", code: "refused", reason: "no" }]);
  expect([kind, requests.length]).toEqual(["stop", 1]);
});

test("a whole bridge plan is accepted once it has tests, which are put first", async () => {
  const step = (id, file_output, depends_on = []) => ({
    id,
    type: "code_generation",
    description: "Write",
    prompt: "Write.",
    file_output,
    depends_on,
  });
  const context = { objective: "Fees", project: "/elsewhere" };
  const replies = [
    { context, steps: [step(1, "src/fee.js")] },
    { context, steps: [step(1, "src/fee.js"), step(2, "test/fee.test.js", [1])] },
  ];
  const adopted = await plan(start(node), replies);
  expect(adopted.steps).toMatchObject([
    { depends_on: [2] },
    { depends_on: [], prompt: expect.stringContaining(`"${adopted.criteria_tests[0].tests[0]}"`) },
  ]);
  expect(adopted.context.project).toBeUndefined();
});

test("the request fits the window, leads with what is relevant, and shows no secret", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 400 }, (_, n) => [`lib/m${n}.js`, `export function other${n}(a, b) {}\n`]),
  );
  const project = start({
    ...node,
    ...many,
    "zz/x.js": "export function lateFee(days) {}\n",
    ".env": "KEY=hush",
    "AGENTS.md": "Count in cents.",
  });
  const { requests, context } = await plan(project, [outline("src/fee.js", { read: [".env"] })], {
    contextTokens: 2048,
  });
  expect(estimateTokens(requests[0])).toBeLessThan(2048 - 600);
  expect(requests[0]).toMatch(
    /Count in cents.*## Files\nzz\/x\.js\n {2}export function lateFee.*lends for a fortnight/s,
  );
  expect(requests[0] + JSON.stringify(context)).not.toMatch(/\.env|hush/);
});

test("an invented absolute path becomes the one new file that the sprint names", async () => {
  const features = [feature(1, { description: "lateFee(days) in fee.py charges two a day." })];
  const { steps, requests } = await plan(start({}, { features }), [outline("/home/user/project/fees")]);
  expect(steps.map(({ file_output }) => file_output)).toEqual(["test_fee.py", "fee.py"]);
  expect(requests).toEqual([expect.not.stringMatching(/"read"|"tests_changed"|"test_file"/)]);
});

const changing = (path, task = "Lend for longer.") => ({ files: [{ path, exports: ["loanDays(book)"], task }] });

test.each(["loan.js", "src/Loan.js", "src/loans.js", "src/loan.ts", "lib/loan.js", "/home/me/desk/src/loan.js"])(
  "%s is mended to the file that declares the planned function",
  async (path) => {
    const { steps, requests } = await plan(start(node), [changing(path)]);
    expect([steps.at(-1).file_output, requests.length]).toEqual(["src/loan.js", 1]);
  },
);

test("a new path that resembles an old one is raised once, with the candidate", async () => {
  const { steps, requests } = await plan(start(node), [outline("src/loans.js")]);
  expect(requests[1]).toContain("src/loans.js does not exist. Did you mean src/loan.js?");
  expect([steps.at(-1).file_output, requests.length]).toEqual(["src/loans.js", 2]);
});

const python = {
  "desk/__init__.py": "",
  "desk/loan.py": "def loan_days():\n    pass\n",
  "requirements.txt": "Flask>=3\n",
};

test.each([
  [node, "src/fee.js", 'import { loanDays } from "./loans.js"', "no step writes. Did you mean src/loan.js?"],
  [node, "src/fee.js", 'import { dueDays } from "./loan.js"', "no such name. It has loanDays."],
  [node, "src/fee.js", 'const dayjs = require("dayjs")', "dayjs, which the project does not have"],
  [python, "desk/fee.py", "from desk.loans import loan_days", "Did you mean desk/loan.py?"],
  [python, "desk/fee.py", "from .loan import due_days", "It has loan_days."],
  [python, "desk/fee.py", "`import numpy as np`", "numpy, which the project does not have"],
])("an import that would fail is fed back: %#", async (files, path, statement, problem) => {
  const faulty = { files: [{ path, exports: ["lateFee(days)"], task: `Use ${statement}.` }] };
  const { steps, requests } = await plan(start(files), [faulty, outline(path)]);
  expect(requests[1]).toContain(problem);
  expect(steps.at(-1).prompt).not.toContain(statement);
});

test.each([
  [{ "package.json": { dependencies: { dayjs: "1" } } }, "fee.js", 'require("dayjs/plugin/utc") and require("fs")'],
  [python, "desk/fee.py", "from desk.loan import loan_days, and from desk import loan"],
  [python, "desk/fee.py", "`from flask import g` and `import os.path`"],
])("an import that will work is left alone: %#", async (files, path, statement) => {
  const { requests } = await plan(start(files), [{ files: [{ path, exports: ["fee()"], task: `Use ${statement}.` }] }]);
  expect(requests).toHaveLength(1);
});

test("a whole plan's near misses are mended, and its absent files and imports are fed back", async () => {
  const whole = (file, testPrompt = "Test it.") => ({
    context: { objective: "Fees", files_context: { [file]: "LOAD" } },
    steps: [
      { id: 1, type: "code_generation", description: "Test", prompt: testPrompt, file_output: "test/fee.test.js" },
      { id: 2, type: "code_modification", description: "Code", prompt: `Change ${file}.`, file_output: file },
    ].map((step) => ({ ...step, depends_on: [] })),
  });
  const replies = [whole("src/ledger.js"), whole("loan.js", 'import { expect } from "chai";'), whole("loan.js")];
  const { steps, context, requests } = await plan(start(node), replies);
  expect(requests[1]).toMatch(/src\/ledger\.js is to be modified .* does not exist/);
  expect(requests[2]).toContain("imports chai, which the project does not have");
  expect(steps[1]).toMatchObject({ file_output: "src/loan.js", prompt: "Change src/loan.js." });
  expect(context.files_context).toEqual({ "src/loan.js": "LOAD" });
});

test("the only code step is told the sprint's own words, whatever the planner made of them", async () => {
  const { steps } = await plan(start(node, { features: [feature(1, stating)] }), [outline("src/fee.js")]);
  expect(steps[1].prompt).toContain(stating.description);
});

test("a small model is asked for the least, and its tests go in a new file under their criteria's ids", async () => {
  const options = { smallPlanner: true, smallBuilder: true };
  const { steps, requests } = await plan(start(node), [outline("src/loan.js")], options);
  expect(steps[0]).toMatchObject({
    file_output: "test/loan-late-fee-1.test.js",
    prompt: expect.stringContaining('test("feat-1/AC1 when a book is late"'),
  });
  expect(requests).toEqual([expect.not.stringMatching(/"summary"|"tests"|"test_file"/)]);
});

test("a new test file keeps to ES5 where the project's tests do", async () => {
  const project = start({
    "package.json": { scripts: { test: "mocha --reporter spec" } },
    "test/old.js": 'var assert = require("assert");\nit("holds", function () {});\n',
  });
  const { steps } = await plan(project, [outline("src/fee.js")], {
    smallBuilder: true,
    testCommand: "npm test",
    runner: "mocha",
  });
  expect(steps[0].prompt).toMatch(
    /var assert = .*\nvar \w+ = require\("..\/src\/fee.js"\)\.\w+;\n\nit\(.*, function \(\) \{/,
  );
});

test("a small model's test file imports only what its criteria call", async () => {
  const files = [{ path: "src/fee.js", exports: ["fee(days)", "spare(days)"], task: "Charge a fee." }];
  const project = start(node, { features: [feature(1, { acceptanceCriteria: ["AC1: fee(3) returns 6."] })] });
  const { steps } = await plan(project, [{ files }], { smallBuilder: true });
  expect(steps[0].prompt).toMatch(/\{ fee \}.*\(fee\(3\), 6\);/s);
});

test("tests go where the changed function is already tested, with no import dictated", async () => {
  const project = start({ ...node, "test/desk.test.js": 'test("is due", () => desk.loanDays({}));\n' });
  const { steps } = await plan(project, [changing("src/loan.js")]);
  expect(steps[0]).toMatchObject({ file_output: "test/desk.test.js", prompt: expect.not.stringContaining("import ") });
});

test("the planner's name for a test is used, unless an old test has it", async () => {
  const namesFor = async (name) =>
    (await plan(start(node), [{ ...changing("src/loan.js"), tests: [{ criterion: "feat-1/AC1", name }] }]))
      .criteria_tests[0].tests;
  expect(await namesFor("lends for a month")).toEqual(["lends for a month"]);
  expect(await namesFor("lends for a fortnight")).toEqual([expect.stringMatching(/^a book is late/)]);
});

const methods = Array.from({ length: 600 }, (_, n) => `  rule${n}(book) {\n    return book.days * ${n};\n  }\n`);
const desk = { ...node, "src/desk.js": `export class Desk {\n${methods.join("\n")}}\n` };
const onMethod = { description: "rule321() doubles.", acceptanceCriteria: ["AC1: desk.rule321(book) returns 642."] };

test("a named method of a long file is shown to the planner and the tests' writer, and never imported", async () => {
  const files = [{ path: "src/desk.js", exports: ["rule321(book)"], task: "Double it." }];
  const { steps, requests } = await plan(start(desk, { features: [feature(1, onMethod)] }), [{ files }]);
  for (const shown of [requests[0], steps[0].prompt]) expect(shown).toContain(methods[321].trimEnd());
  expect(steps[0].prompt).not.toMatch(/import \{[^}]*rule321/);
});

test("a document is written after the code, and has no test or syntax check", async () => {
  const files = [{ path: "README.md", exports: [], task: "Describe lateFee." }, ...outline("src/fee.js").files];
  const { steps } = await plan(start({ ...node, "README.md": "# Desk\n" }), [{ files }]);
  expect(steps).toMatchObject([
    { file_output: "test/fee.test.js" },
    { file_output: "src/fee.js" },
    { file_output: "README.md", depends_on: [2], validation: { type: "non_empty" } },
  ]);
});

test("an index that would not pass a new name on is raised once", async () => {
  const project = start({ ...node, "src/index.js": 'export { loanDays } from "./loan.js";\n' });
  const { requests } = await plan(project, [outline("src/loan.js")]);
  expect(requests).toEqual([expect.any(String), expect.stringContaining("src/index.js lists the public names")]);
});

test("an old test may be declared as a runner prints it", async () => {
  const files = { ...python, "tests/test_loan.py": "def test_days(book):\n    pass\n" };
  const tests_changed = [{ test: "tests/test_loan.py::test_days[novel-14]", reason: "Loans are longer." }];
  expect((await plan(start(files), [outline("desk/loan.py", { tests_changed })])).tests_changed).toEqual(tests_changed);
});
