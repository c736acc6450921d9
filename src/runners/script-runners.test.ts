import { describe, expect, test } from "vitest";
import { runnerCases } from "../../test/kit/runner-cases.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { lendPackages, scriptSample } from "../../test/kit/script-sample.js";
import { readFolderRules } from "../proof/gates/read-rules.js";
import { runGates } from "../proof/gates/run-gates.js";

const preamble = 'const { describe, it } = require("node:test");';
const manifest = (test, more = {}) => ({ "package.json": { scripts: { test }, ...more } });
const scripts = {
  vitest: "vitest watch --globals -u",
  jest: "env A=1 jest --coverage -u",
  mocha: "mocha -R dot --bail",
};

async function run(runner, files, only = undefined) {
  const project = new ScratchProject({ ...manifest(scripts[runner]), ...files });
  lendPackages(project, { [runner]: runner });
  const { root } = project;
  const [result] = await runGates(root, await readFolderRules(root), { root, sandbox: false, only });
  return { ...result, project };
}

describe.each(Object.keys(scripts))("%s", (runner) => {
  const prepare = (project) => lendPackages(project, { [runner]: runner });
  runnerCases({ ...scriptSample(manifest(scripts[runner])), prepare });

  test("tests see none of our flags", async () => {
    const body = 'it("a", () => { throw new Error("saw [" + process.argv.slice(2) + "]"); });';
    const { tests } = await run(runner, {
      ...manifest(runner === "vitest" ? "vitest --globals" : runner),
      "test/a.test.js": body,
    });
    expect(tests[0].output).toContain("saw []");
  });

  test("a part of the suite runs alone, and a failure has its place", async () => {
    const files = {
      "test/a.test.js":
        'describe("s", () => {\n  it("a", () => { throw new Error("no luck"); });\n  it("b", () => {});\n});',
      "test/c.test.js": 'it("c", () => {});',
    };
    const { tests } = await run(runner, files, ["test/a.test.js"]);
    expect(tests).toMatchObject([
      { fullName: "s > a", status: "failed", file: "test/a.test.js" },
      { fullName: "s > b", status: "passed" },
    ]);
    expect(tests[0].output).toMatch(/no luck\nat test\/a.test.js:2/);
  });
});

test.each(["vitest", "jest"])("%s writes no snapshot, and names a file that does not load", async (runner) => {
  const { tests, loadFailures, project } = await run(runner, {
    "test/a.test.js": 'it("a", () => { expect(1).toMatchSnapshot(); });',
    "test/b.test.js": 'require("./absent.js");',
  });
  expect([tests, loadFailures]).toMatchObject([[{ status: "failed" }], [{ file: "test/b.test.js" }]]);
  expect(project.exists("test/__snapshots__")).toBe(false);
});

test("Mocha set to run in parallel reports each test, and can run a part", async () => {
  const files = {
    ".mocharc.json": { parallel: true },
    "test/a.js": 'it("a", () => {});',
    "test/b.js": 'it("b", () => {});',
  };
  expect((await run("mocha", files, ["test/b.js"])).tests).toMatchObject([
    { name: "b", file: "test/b.js", status: "passed" },
  ]);
});

test("a coverage threshold binds the whole suite, and not a part of it", async () => {
  const files = {
    ...manifest("jest --coverage", { jest: { coverageThreshold: { global: { functions: 100 } } } }),
    "a.js": "exports.unused = () => 1;",
    "a.test.js": 'it("a", () => { require("./a.js"); });',
  };
  expect((await run("jest", files)).outcome).toBe("failed");
  expect((await run("jest", files, ["a.test.js"])).outcome).toBe("passed");
});

describe("node:test behind a compiler, with a stale build in the checkout", () => {
  const compilerOptions = { allowJs: true, outDir: "dist", types: [], lib: ["es5"], skipLibCheck: true, noCheck: true };
  const files = { ...manifest("tsc && node --test dist/test/*.js"), "tsconfig.json": { compilerOptions } };
  const sample = scriptSample(files, { preamble });
  const stale = { "dist/lib/words.js": sample.base["lib/words.js"], "dist/test/old.js": "process.exit(1);" };
  runnerCases({ ...sample, prepare: (project) => lendPackages(project.write(stale), { typescript: "tsc" }) });
});

describe("a runner that writes JUnit XML", () => {
  const command = "node --test --test-reporter=junit --test-reporter-destination=report.xml";
  runnerCases(scriptSample({ "specproof.yaml": { gates: { test: { command, junit: "report.xml" } } } }, { preamble }));
});

describe("ava", () => {
  const suite = (body) => `const test = require("ava");\n${body}`;
  const files = {
    ...manifest("ava --verbose"),
    "test/a.test.js": suite(
      'test("adds", (t) => t.is(1, 1));\ntest("is off", (t) => t.is(1, 2));\ntest.todo("later");',
    ),
    "test/deep/b.js": suite('test("adds", (t) => t.pass());'),
    "test/c.test.js": suite('require("./absent.js");'),
  };
  const lines = ({ tests }) => tests.map(({ file, name, status }) => `${file} ${name} ${status}`).sort();

  test("each test has its file and result, and a file that does not load is named", async () => {
    const result = await run("ava", files);
    expect(lines(result)).toEqual([
      "test/a.test.js adds passed",
      "test/a.test.js is off failed",
      "test/a.test.js later skipped",
      "test/deep/b.js adds passed",
    ]);
    expect(result).toMatchObject({
      outcome: "failed",
      loadFailures: [{ file: "test/c.test.js", output: expect.stringContaining("absent.js") }],
    });
    expect(result.tests.find(({ name }) => name === "is off").output).toMatch(/AssertionError.*- 1.*\+ 2/s);
  });

  test("one file runs alone", async () => {
    const result = await run("ava", files, ["test/deep/b.js"]);
    expect([result.outcome, ...lines(result)]).toEqual(["passed", "test/deep/b.js adds passed"]);
  });
});

test("node:test reports from inside a shell script", async () => {
  const { tests } = await run("mocha", {
    ...manifest("sh scripts/test.sh"),
    "scripts/test.sh": '# it\'s all of them\ncd "$(dirname "$0")/.."\nsh -c "node --test"\n',
    "test/a.test.js": `${preamble}\nit("a", () => {});`,
  });
  expect(tests).toMatchObject([{ name: "a", file: "test/a.test.js", status: "passed" }]);
});
