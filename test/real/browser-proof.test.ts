// The built command, on an application that Playwright tests in this machine's Chromium, on a real PostgreSQL.
import { expect, test } from "vitest";
import "../kit/isolate.js";
import { failuresOf } from "../../src/proof/gates/failures-of.js";
import { readFolderRules } from "../../src/proof/gates/read-rules.js";
import { runGates } from "../../src/proof/gates/run-gates.js";
import { lendPlaywright, playwrightTests } from "../kit/lend-playwright.js";
import { contractFile, feature, sampleSpec, specFile, sprintId } from "../kit/sample-spec.js";
import { ScratchProject } from "../kit/scratch-project.js";

const server = (query: string) => `import { execFileSync } from "node:child_process";
import { createServer } from "node:http";

const sql = (text) => execFileSync("psql", [process.env.DATABASE_URL, "-XqAtc", text], { encoding: "utf8" });
createServer((_, reply) => reply.setHeader("content-type", "text/html").end(\`<h1>\${sql("${query}")}</h1>\`)).listen(4791);
`;
const settings = (command: string) =>
  `export default { testDir: "e2e", expect: { timeout: 1000 }, use: { baseURL: "http://localhost:4791" }, webServer: { command: "${command}", port: 4791 } };`;
const criterion = (number: number) => ({
  criterionId: `feat-1/AC${number}`,
  description: `AC${number}: When a book is late, the page shows its fee.`,
  verificationMethod: "playwright",
  required: true,
});

function library(...tests: string[]) {
  const criteria = tests.map((_, index) => criterion(index + 1));
  const spec = sampleSpec({ features: [feature(1, { acceptanceCriteria: criteria.map((one) => one.description) })] });
  const project = new ScratchProject({
    "package.json": { type: "module", devDependencies: { "@playwright/test": "1" } },
    ".gitignore": "node_modules\ntest-results\n",
    ".env.example": "DATABASE_URL=postgres://clerk:clerk@localhost:54791/library\n",
    "playwright.config.js": settings("node server.js"),
    "server.js": server("select 0"),
    [specFile]: spec,
    [contractFile(1)]: {
      contractId: sprintId(1),
      specId: spec.specId,
      sprintNumber: 1,
      title: "Late fees",
      description: "Show the fee.",
      status: "proposed",
      features: ["feat-1"],
      successCriteria: criteria,
    },
  }).commit();
  const linked = tests.map((text, index) => `// spec: feat-1/AC${index + 1}\n${text}`);
  return lendPlaywright(project).write({
    "server.js": server("select 3 * 2"),
    "e2e/fee.spec.js": playwrightTests(...linked),
  });
}

const inPage = `test("shows the fee", async ({ page }) => { await page.goto("/"); await expect(page.locator("h1")).toHaveText("6"); });`;
const byRequest = `test("sends the fee", async ({ request }) => { expect(await (await request.get("/")).text()).toContain("6"); });`;

test("a criterion about a page is proven in Chromium on PostgreSQL, and only by a test that opens the page", async () => {
  const project = library(inPage, byRequest);
  const { criteria } = await project.specproof("verify", "--spec", specFile, "--report", "review.html");
  expect(new Set(project.read("review.html").match(/data:image\/jpeg;[^"]+/g)).size).toBe(2);
  expect(criteria).toMatchObject([
    { state: "proven" },
    { state: "untested", evidence: expect.stringContaining("only a browser test proves it") },
  ]);
});

test("a failing test tells what its page showed and logged, and a page that hangs fails no test", async () => {
  const page = (name: string, script: string, then = "") =>
    `test("${name}", async ({ page }) => { await page.goto("/"); await page.evaluate(() => { ${script} }); ${then} });`;
  const { root } = library(
    page(
      "logs",
      'console.error("no fee"); setTimeout(() => late());',
      'await expect(page.locator("h1")).toHaveText("7");',
    ),
    page("hangs", "setTimeout(() => { for (;;); });"),
  );
  const runs = await runGates(root, await readFolderRules(root), { root });
  expect(failuresOf(runs)).toMatchObject([
    { test: "logs", page: expect.stringMatching(/no fee.*late is not defined.*heading "6"/s) },
  ]);
});

test("a server that does not start on the old code proves nothing", async () => {
  const project = library(inPage).write({
    "start.js": 'import "./server.js";',
    "playwright.config.js": settings("node start.js"),
  });
  const { verdict, criteria } = await project.specproof("verify", "--spec", specFile);
  expect([verdict, criteria[0].state]).toEqual(["DONE_WITH_CONCERNS", "held"]);
  expect(criteria[0].evidence).toContain("server does not start");
});
