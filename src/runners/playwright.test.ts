import { expect, test } from "vitest";
import { lendPlaywright, playwrightTests } from "../../test/kit/lend-playwright.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { explainLackOfBrowser } from "../environment/browsers.js";
import { readFolderRules } from "../proof/gates/read-rules.js";
import { runGates } from "../proof/gates/run-gates.js";
import { splitBySuite, suitesOf } from "../proof/gates/suites.js";
import { isForPlaywright } from "./playwright.js";

const browserTest = playwrightTests('test("a", () => {});');
const site = (scripts, more = {}) => ({
  "package.json": { type: "module", scripts },
  "playwright.config.js": 'export default { testDir: "e2e", retries: 1, workers: 1, reporter: "html" };',
  "e2e/a.spec.js": browserTest,
  ...more,
});
const unit = { "src/a.test.js": 'import { test } from "vitest";\ntest("a", () => {});' };
const inWeb = (files) => Object.fromEntries(Object.entries(files).map(([file, text]) => [`web/${file}`, text]));

test.each([
  ["a settings file alone", site({}), ["npx playwright test"]],
  [
    "the plainest script",
    site({ test: "vitest", "e2e:ui": "playwright test --ui", "test:e2e": "playwright test" }, unit),
    ["npm test", "npm run test:e2e"],
  ],
  ["one script for both kinds", site({ test: "vitest run && playwright test" }, unit), ["npm test"]],
  ["no browser test yet", site({ test: "vitest" }, { ...unit, "e2e/a.spec.js": "" }), ["npm test"]],
  [
    "a workspace's package",
    { "package.json": { workspaces: ["web"] }, ...inWeb(site({ test: "playwright test" })) },
    ["cd web && npm run test"],
  ],
])("suites are detected from %s", async (_, files, commands) => {
  const rules = await readFolderRules(new ScratchProject(files).root);
  expect([suitesOf(rules).map(({ command }) => command), rules.leftOut]).toEqual([commands, undefined]);
});

test.each([
  [browserTest, true],
  ['const { test } = require("@playwright/test");', true],
  ['import {\n  expect,\n  test,\n} from "./fixtures";', undefined],
  ['import test from "node:test";\nimport { chromium } from "playwright-core";', false],
  ['import { add } from "./add";\ntest("a", () => {});', false],
])("a file is Playwright's by where its `test` comes from: %j", (text, expected) => {
  expect(isForPlaywright(text)).toBe(expected);
});

test("unit tests and browser tests of one folder each get their own files", async () => {
  const { root } = new ScratchProject(site({ test: "vitest" }, unit));
  const shares = splitBySuite(suitesOf(await readFolderRules(root)), ["src/a.test.js", "e2e/a.spec.js"], root);
  expect([...shares].map(([{ runner }, files]) => `${runner}: ${files}`)).toEqual([
    "vitest: src/a.test.js",
    "playwright: e2e/a.spec.js",
  ]);
});

test("each test has its result and place, a retry shows, and tests are chosen by file and name", async () => {
  const tests = playwrightTests(
    'test.describe("cart", () => { test("adds (twice)", () => { expect(1).toBe(1); }); });',
    'test("wobbles", ({}, { retry }) => { expect(retry).toBe(1); });',
    'test.skip("waits", () => {});',
    'test.fail("is known to fail", () => { expect(1).toBe(2); });',
  );
  const scripts = { "test:e2e": "playwright install chromium && playwright test --reporter html" };
  const { root } = lendPlaywright(new ScratchProject(site(scripts, { "e2e/[id].spec.js": tests })));
  const rules = await readFolderRules(root);
  const [part] = await runGates(root, rules, { root, sandbox: false, only: ["e2e/[id].spec.js"] });
  expect(part.tests).toMatchObject([
    { fullName: "cart > adds (twice)", status: "passed", file: "e2e/[id].spec.js", line: 2, through: "server" },
    { name: "wobbles", status: "passed", passedOnRetry: true },
    { name: "waits", status: "skipped" },
    { name: "is known to fail", status: "skipped" },
  ]);
  const [chosen] = await runGates(root, rules, {
    root,
    sandbox: false,
    tests: part.tests.slice(0, 2),
    testSeconds: 20,
  });
  expect(chosen.tests.map(({ status }) => status)).toEqual(["passed", "failed"]);
  expect(chosen.tests[1].output).toContain("at e2e/[id].spec.js:3");
});

test("browser tests that never pass fail no change, unless it adds to them", async () => {
  const failing = (name) => playwrightTests(`test("${name}", () => { throw new Error("no backend"); });`);
  const files = {
    ".gitignore": "node_modules\ntest-results\n",
    "playwright.config.js": 'export default { testDir: "e2e", workers: 1 };',
    "test/a.test.js": 'import test from "node:test";\ntest("a", () => {});',
    "e2e/a.spec.js": failing("a"),
  };
  const project = lendPlaywright(new ScratchProject(site({ test: "node --test test/a.test.js" }, files)).commit());
  const { verdict, checks } = await project.write({ "src/a.js": "export const a = 1;\n" }).specproof("verify");
  expect(verdict).toBe("DONE_WITH_CONCERNS");
  expect(checks.find(({ name }) => name === "gates_pass").evidence).toMatch(/passes no test.*no backend/);
  expect((await project.write({ "e2e/b.spec.js": failing("b") }).specproof("verify")).verdict).toBe("FAIL");
});

test("a test that fails on the old code only for want of a build proves nothing", async () => {
  const files = {
    ".gitignore": "node_modules\ntest-results\nout\n",
    "playwright.config.js": 'export default { testDir: "e2e", workers: 1 };',
    "e2e/a.spec.js": playwrightTests('test("a", () => {});'),
  };
  const project = lendPlaywright(new ScratchProject(site({ test: "playwright test" }, files)).commit());
  const isBuilt = 'test("is built", async () => { expect((await import("node:fs")).existsSync("out")).toBe(true); });';
  project.write({
    "package.json": site({ test: "playwright test", build: "node build.js" })["package.json"],
    "build.js": 'import { mkdirSync } from "node:fs";\nmkdirSync("out", { recursive: true });\n',
    "e2e/b.spec.js": playwrightTests(isBuilt),
  });
  const { checks } = await project.specproof("verify");
  expect(checks).toContainEqual(expect.objectContaining({ name: "gates_pass", status: "PASS" }));
  expect(checks).not.toContainEqual(expect.objectContaining({ name: "change_proven", status: "PASS" }));
});

test.each([
  [
    "browserType.launch: Executable doesn't exist at /c/chromium_headless_shell-1260/a",
    "`npx playwright install chromium`",
  ],
  ["BrowserType.launch: Executable doesn't exist at /c/firefox-1589/firefox", "`playwright install firefox`"],
  ["browserType.launch: Chromium distribution 'msedge' is not found at /opt/a", "`npx playwright install msedge`"],
])("a missing browser is told with its install command: %s", (output, command) => {
  expect(explainLackOfBrowser(output)?.fix).toContain(command);
});
