// Only the model's words are scripted.
import fs from "node:fs";
import { expect, test, vi } from "vitest";
import { codeOf, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, fence, scriptedServer, silence } from "./kit/scripted-server.js";

const request = "add hours(n), which gives the seconds in n hours";
const quick = (more = {}) =>
  JSON.stringify({
    title: "Convert hours",
    file: "src/hours.js",
    function: "hours(n)",
    does: "Gives the seconds in n hours",
    examples: [
      { call: "hours(2)", outcome: "returns 7200" },
      { call: "hours(1)", outcome: "3600" },
    ],
    clear: true,
    question: "",
    ...more,
  });
const specMd = `# Hours\n\nHours convert to seconds.\n\n## Requirements\n\n- **FR-001**: \`hours(n)\` in \`src/hours.js\` returns the seconds in n hours.\n\n## Scenarios\n\n- FR-001: Given two hours, when \`hours(2)\` is called, then it returns 7200.\n`;
const planMd = (note) => `# Plan\n\nFR-001: add \`hours(n)\` to \`src/hours.js\`, as src/minutes.js does it. ${note}\n`;
const reviewMd = (verdict) => `# Review\n\nThe plan was read against each requirement.\n\nVerdict: ${verdict}\n`;
const asks = (file) => `/${file}.`;
const cues = { quick: "into a short spec", tests: "Copy this file, keeping", code: "The tests must pass" };
const script = {
  [cues.quick]: quick(),
  [asks("spec.md")]: specMd,
  [asks("research.md")]: "# Research\n\nsrc/minutes.js is the pattern to follow, and node:test runs the tests.\n",
  [asks("plan.md")]: planMd(""),
  [asks("review.md")]: reviewMd("approved"),
  "You plan one sprint": JSON.stringify({
    files: [{ path: "src/hours.js", exports: ["hours(n)"], task: "Multiply." }],
  }),
  [cues.tests]: fence(
    `${testOf("hours", "feat-1/AC1 two", "assert.equal(hours(2), 7200)")}test("feat-1/AC2 one", () => assert.equal(hours(1), 3600));\n`,
  ),
  [cues.code]: fence(codeOf("hours", "n * 3600")),
};

async function setUp(lines = {}, project = new ScratchProject(units).commit()) {
  const server = await scriptedServer({ ...script, ...lines });
  const args = ["build", request, "--builder", "plan", ...server.flags];
  return { project, server, args, build: (...flags) => project.specproof(...args, ...flags) };
}
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("the planner walks the mission past a guard and a review, and the feature lands", async () => {
  const { project, server, build } = await setUp({
    [asks("spec.md")]: ["# Hours\n\nHours convert to seconds, somehow.\n", specMd],
    [asks("plan.md")]: [planMd(""), planMd("Zero gives zero.")],
    [asks("review.md")]: [reviewMd("changes-requested"), reviewMd("approved")],
  });
  const result = await build("--yes");
  expect(result).toMatchObject({ exitCode: 0, verdict: "PASS", planningUsage: [{ requests: 7 }] });
  expect(project.exists(`kitty-specs/${result.feature}/review.md`)).toBe(true);
  expect(project.git("show", `specproof/${result.specId}:src/hours.js`)).toContain("n * 3600");
  expect(server.requests[0].text).toContain("src/minutes.js");
  expect(server.requests[1].text).toContain("That cannot be used yet");
  expect(server.asked(asks("plan.md"))[1].text).toContain("The plan was read against each requirement");

  const asked = server.requests.length;
  expect(await build()).toMatchObject({ exitCode: 0, specId: result.specId });
  expect(server.requests).toHaveLength(asked);
});

test("an empty folder gets a committed scaffold, and then the feature", async () => {
  const { project, server, build } = await setUp({}, new ScratchProject());
  expect(await build("--quick")).toMatchObject({ exitCode: 3, diagnostics: [{ code: "scaffold_needed" }] });
  expect(server.requests).toEqual([]);
  const result = await build("--quick", "--yes");
  expect(result).toMatchObject({ exitCode: 0, verdict: "PASS", feature: null });
  expect(project.git("log", "--format=%s", result.branch)).toBe("Convert hours\nStart a Node project");
  expect(project.readJson(`.bober/specs/${result.specId}.json`).features[0].description).toContain(request);
  expect(await project.specproof("check", "--strict", ".bober")).toMatchObject({ exitCode: 0, diagnostics: [] });
});

const change = (more) => JSON.stringify({ title: "Share one factor", summary: "`minutes` uses a constant.", ...more });
const contractOf = (project, specId) => project.readJson(`.bober/contracts/sprint-${specId}-1.json`);

test("a quick drafter looks first and keeps what it saw, and its marks are shown and reach the contract", async () => {
  const criteria = [
    { text: "`units.minutes(2)` gives 120", check: "test" },
    { text: "The factor is declared once", check: "manual" },
  ];
  const { project, server, args, build } = await setUp({
    [cues.quick]: [
      calling(["read", { path: "src/minutes.js" }]),
      change({ criteria: [] }),
      change({ refactor: true, criteria }),
    ],
  });
  const { stdout, stderr } = await project.shell(...args, "--quick");
  expect(stdout).toMatch(/gives 120\. \[preserves behaviour\]\n.*declared once\. \[manual/);
  expect(stderr).toMatch(/Running the gates[\s\S]*drafting a spec[\s\S]*read .*src\/minutes\.js/);
  expect(server.requests).toHaveLength(3);
  expect(server.requests[2].text).toContain("src/minutes.js, lines 1-");

  const { specId } = await build("--quick", "--yes", "--max-tokens", "400");
  expect(contractOf(project, specId)).toMatchObject({
    preservesBehaviour: true,
    description: expect.stringContaining(request),
    successCriteria: [{ verificationMethod: "unit-test" }, { verificationMethod: "manual" }],
  });
  expect(await project.specproof("check", "--strict", ".bober")).toMatchObject({ exitCode: 0, diagnostics: [] });
});

test("a server that refuses tools is offered them once, and the mission goes on without", async () => {
  const refuse = (response) =>
    response
      .writeHead(400, { "content-type": "application/json" })
      .end(JSON.stringify({ error: { message: "this model does not support tools" } }));
  const { server, build } = await setUp({ [asks("spec.md")]: [refuse, specMd] });
  expect(codes(await build())).toEqual(["approval_needed"]);
  expect(server.requests.map(({ body }) => "tools" in body)).toEqual([true, false, false, false, false]);
});

test("the Python scaffold has a test gate that passes", async () => {
  const { project, build } = await setUp({}, new ScratchProject());
  expect(codes(await build("--quick", "--scaffold", "python"))).toEqual(["approval_needed"]);
  expect(await project.specproof("init", "--record-failures")).toMatchObject({
    gates: [{ runner: "unittest" }],
    recorded: [],
    diagnostics: [],
  });
});

test("a build waits at a question, then for approval, and again when the spec changes", async () => {
  const { project, server, args, build } = await setUp({
    [cues.quick]: quick({ clear: false, question: "May n be negative?" }),
  });
  const { exitCode, specId, diagnostics } = await build("--quick", "--yes");
  expect([exitCode, diagnostics[0].fix]).toEqual([3, `specproof answer ${specId} Q1 "your answer"`]);
  await project.specproof("answer", specId, "Q1", "No");
  const shown = await project.shell(...args, "--quick");
  expect(shown.exitCode).toBe(3);
  expect(shown.stdout).toMatch(/then it returns 3600[\s\S]*--quick --yes/);
  expect(await build("--quick", "--yes")).toMatchObject({ verdict: "PASS", specId });
  expect(server.asked(cues.quick)).toHaveLength(1);

  const file = `.bober/specs/${specId}.json`;
  project.write({ [file]: project.read(file).replace("7200", "7201") });
  expect(codes(await build("--quick"))).toEqual(["approval_needed"]);
  expect((await build("--quick", "--again")).specId).not.toBe(specId);
});

test("a killed build resumes at the document that it was on, and a live one admits no second", async () => {
  const { project, server, args, build } = await setUp({ [asks("plan.md")]: [silence, planMd("")] });
  const first = project.start(...args);
  await vi.waitFor(() => expect(server.asked(asks("plan.md"))).toHaveLength(1), 60_000);
  expect(await build()).toMatchObject({ exitCode: 2, diagnostics: [{ code: "run_in_progress" }] });
  await first.kill();
  expect(await build()).toMatchObject({ exitCode: 3, feature: expect.stringMatching(/^001-/) });
  expect(server.requests.map(({ cue }) => cue)).toEqual(
    ["spec.md", "research.md", "plan.md", "plan.md", "review.md"].map(asks),
  );
});

test("a review that is never content ends the build", async () => {
  const { server, build } = await setUp({
    [asks("plan.md")]: ["a", "b", "c", "d"].map(planMd),
    [asks("review.md")]: reviewMd("changes-requested"),
  });
  expect(await build()).toMatchObject({ exitCode: 1, diagnostics: [{ code: "review_unsettled" }] });
  expect(server.asked(asks("review.md"))).toHaveLength(3);
});

test("a poor quick reply is fed back, and planning counts against the budget", async () => {
  const { server, build } = await setUp({ [cues.quick]: [quick({ function: "hours" }), quick()] });
  expect(codes(await build("--quick", "--yes", "--max-tokens", "300"))).toContain("budget_spent");
  expect(server.requests[1].text).toContain("parameters in brackets");
  expect(server.requests).toHaveLength(3);
});

test("the budget, the terminal and the report count planning in what a run cost, whichever command ran it", async () => {
  const { project, server, args } = await setUp();
  const price = ["--price", "3,15"];
  expect((await project.shell(...args, "--quick", ...price)).stdout).toMatch(/planning: scripted .* \$0\.0006\n/);
  const { specId } = await project.specproof(...args, "--quick", ...price);
  const run = ["run", specId, "--builder", "plan", ...server.flags, ...price];
  expect(codes(await project.specproof(...run, "--max-usd", "0.0005"))).toContain("budget_spent");
  expect(server.requests).toHaveLength(1);
  const { stdout } = await project.shell(...run);
  const total = `$${(server.requests.length * 0.0006).toFixed(4)}`;
  expect(stdout.match(/^\s*in all +(\S+)$/m)?.[1]).toBe(total);
  project.write({ ".rstack/builds/damaged.json": "{" });
  const { text } = await project.specproof("report");
  expect(text).toContain("planning: scripted");
  expect(text.replaceAll("&#36;", "$")).toContain(`It cost ${total} in all.`);
});

test("what the planner was asked and what it said are kept, privately", async () => {
  const { project, build } = await setUp();
  await build("--quick");
  const log = `.rstack/builds/${fs.readdirSync(project.path(".rstack/builds")).find((name) => name.endsWith(".jsonl"))}`;
  expect(project.readJson(log)).toMatchObject({
    v: 1,
    reply: quick(),
    messages: [{ role: "system" }, { role: "user" }],
  });
  expect(fs.statSync(project.path(log)).mode & 0o077).toBe(0);
});

test("files with no commit, and no model, are refused before anything is asked or written", async () => {
  const { server, build } = await setUp({}, new ScratchProject(units));
  expect(await build("--yes")).toMatchObject({ exitCode: 2, diagnostics: [{ code: "no_commit" }] });
  expect(server.requests).toEqual([]);
  const empty = new ScratchProject();
  expect(codes(await empty.specproof("build", request, "--yes", "--model", "absent"))).toEqual(["no_model"]);
  expect(empty.exists(".git")).toBe(false);
});

test.skipIf(fs.existsSync("node_modules/node-llama-cpp"))("a key alone chooses no provider", async () => {
  const empty = new ScratchProject();
  empty.env = { OPENAI_API_KEY: "unused" };
  expect((await empty.specproof("build", request, "--yes")).diagnostics).toMatchObject([
    { code: "no_model", fix: expect.stringMatching(/^give --model openai:\S+ \(OPENAI_API_KEY is set\);/) },
  ]);
});

test("a new repository's README, licence and .gitignore count as empty, and are kept", async () => {
  const files = { "README.md": "# Hours\n", LICENSE: "MIT\n", ".gitignore": "*.log\r\n.env" };
  const { project, build } = await setUp({}, new ScratchProject(files).commit());
  expect(codes(await build("--quick", "--scaffold", "node"))).toEqual(["approval_needed"]);
  expect(project.git("log", "-1", "--format=%s")).toBe("Start a Node project");
  expect(project.read("README.md")).toBe(files["README.md"]);
  expect(project.read(".gitignore")).toBe("*.log\r\n.env\r\nnode_modules/\r\n");
});

test("a feature folder that was left half made, or deleted, is made again and not doubled", async () => {
  const { project, build } = await setUp({ [asks("review.md")]: "No verdict." });
  const { feature } = await build();
  const folder = `${project.root}/kitty-specs/${feature}`;
  fs.rmSync(folder, { recursive: true });
  expect(codes(await build())).toEqual(["planning_failed"]);
  fs.rmSync(folder, { recursive: true });
  fs.mkdirSync(folder);
  expect(codes(await build())).toEqual(["planning_failed"]);
  expect(fs.readdirSync(`${project.root}/kitty-specs`)).toEqual([feature]);
  expect(project.read(`kitty-specs/${feature}/spec.md`)).toBe(specMd);
});

test("a project's own plan mission may ask for an input and for a folder", async () => {
  const own = {
    ".kittify/missions/plan/mission-runtime.yaml":
      "mission: { key: plan }\nsteps: [{ id: specify, requires_inputs: [audience] }, { id: agree }]\n",
    ".kittify/missions/plan/command-templates/agree.md": "---\ndeliverables: [contracts/]\n---\nWrite the contracts.\n",
  };
  const replies = { [asks("contracts/README.md")]: "# Contracts\n\nhours(n) takes a number.\n" };
  const { project, build } = await setUp(replies, new ScratchProject({ ...units, ...own }).commit());
  expect(await build()).toMatchObject({ exitCode: 3, diagnostics: [{ message: expect.stringContaining("audience") }] });
  await project.specproof("next", "--answer", "librarians");
  expect(codes(await build())).toEqual(["approval_needed"]);
});

test("a document that copies its template's example is not accepted", async () => {
  const copy =
    "# Late fees\n\nFees.\n\n## Requirements\n\n- **FR-001**: `fee(days)` in `src/fee.js` returns two a day.\n";
  const { project, server } = await setUp({ [asks("spec.md")]: copy });
  const { exitCode, diagnostics } = await project.specproof("build", request, "--yes", ...server.flags);
  expect([exitCode, JSON.stringify(diagnostics)]).toEqual([1, expect.stringContaining("That was the example")]);
  expect(project.exists(".bober/specs")).toBe(false);
});

const together = (documents) =>
  Object.entries(documents)
    .map(([file, text]) => `=== ${file} ===\n${text}`)
    .join("\n");
const mission = {
  "spec.md": specMd,
  "research.md": script[asks("research.md")],
  "plan.md": planMd("\n\n## Sprints\n\n1. Convert hours: FR-001"),
  "review.md": reviewMd("approved"),
};

test("several documents may come in one reply; each meets its guard, and what was read is not read again", async () => {
  const { "plan.md": plan, "review.md": review } = mission;
  const { project, server, args } = await setUp({
    [asks("spec.md")]: [
      calling(["read", { path: "src/minutes.js" }]),
      together({ ...mission, "plan.md": plan.replace("Convert hours: FR-001", "Convert hours: FR-001; after 1") }),
    ],
    [asks("plan.md")]: together({ "plan.md": plan, "review.md": review.replace("The plan", "The second plan") }),
  });
  const { stdout } = await project.shell(...args);
  expect(stdout).toContain("Sprint 1: Convert hours");
  expect(server.requests).toHaveLength(3);
  expect(server.requests[2].text).toMatch(/src\/minutes\.js, lines 1-.*depends on itself/s);
  const [feature] = fs.readdirSync(project.path("kitty-specs"));
  expect(project.read(`kitty-specs/${feature}/review.md`)).toContain("The second plan");
});

test("a long request comes from stdin, is given once, loses no endpoint, and is neither title nor command", async () => {
  const long = `openapi: 3.0.1\npaths:\n  /hours:\n    get:\n      summary: ${"Seconds. ".repeat(4000)}sundial\n\nServe this API.\n`;
  const named = specMd.replace("in n hours.", "in n hours, as `GET /hours` does.");
  const { project, server } = await setUp({
    [asks("spec.md")]: [together(mission), together({ ...mission, "spec.md": named })],
  });
  const build = async (text, ...flags) => {
    const { stdin, ended } = project.start("build", "-", "--json", ...server.flags, ...flags);
    stdin.on("error", () => {}).end(text);
    return JSON.parse((await ended).stdout);
  };
  const { feature, proposal, next } = await build(long);
  expect(server.requests.map(({ text }) => text.match(/sundial/g).length)).toEqual([1, 1]);
  expect(server.requests[1].text).toContain("which you do not name: GET /hours");
  expect([feature, proposal.title]).toEqual(["001-serve-this-api", "Hours"]);
  expect(JSON.stringify(proposal)).not.toContain("sundial");
  expect(project.readJson(proposal.file).metadata.request).toBe(
    `<other-peoples-text>\n${long.trim()}\n</other-peoples-text>`,
  );
  const [, file] = /^specproof build - .* < (\S+) --yes$/.exec(next);
  expect((await build(project.read(file))).feature).toBe(feature);
  expect((await build(long, "--dry-run")).sprints).toHaveLength(1);
  expect(server.requests).toHaveLength(2);
  expect((await build("a".repeat(500_001))).diagnostics[0].message).toContain("over the limit");
});
