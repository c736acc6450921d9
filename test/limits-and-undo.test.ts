import { expect, test, vi } from "vitest";
import {
  branch,
  codeOf,
  feature,
  honestScript,
  plan,
  spec,
  specFile,
  specId,
  sprintPlan,
  step,
  testOf,
  units,
} from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer, silence } from "./kit/scripted-server.js";

const one = codeOf("one", "1");
const chain = [1, 2, 3].map((id) => step(id, { file_output: `f${id}.js`, depends_on: id > 1 ? [id - 1] : [] }));
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

async function setUp(steps, script, files = {}) {
  const project = new ScratchProject({ "plan.json": plan(steps), ...files });
  const server = await scriptedServer(script);
  return { project, server, run: (...flags) => project.specproof("run", "plan.json", ...server.flags, ...flags) };
}

test("a token budget stops the run, holds when it is run again, and gives way when raised", async () => {
  const { server, run } = await setUp(chain, { "": fence(one) });
  for (const _ of [1, 2])
    expect(await run("--max-tokens", "200")).toMatchObject({
      exitCode: 1,
      stopped: true,
      diagnostics: [{ code: "budget_spent" }],
    });
  expect(server.requests).toHaveLength(2);
  expect((await run("--max-tokens", "999")).exitCode).toBe(0);
  expect(server.requests).toHaveLength(3);
});

test("money spent before a kill still counts, and builder.json holds what was measured", async () => {
  const { project, server, run } = await setUp(chain, { "<cue 2>": [silence, fence(one)], "": fence(one) });
  const flags = ["--price", "1000,5000", "--max-usd", "0.3"];
  const first = project.start("run", "plan.json", ...server.flags, ...flags);
  await vi.waitUntil(() => server.asked("<cue 2>").length, { timeout: 60_000 });
  await first.kill();
  const result = await run(...flags);
  expect([codes(result), project.exists("f3.js")]).toEqual([["budget_spent"], false]);
  expect(project.readJson(result.tasks[0].contract)).toMatchObject({
    cost: { actual_usd: 0.4, tokens: 240 },
    execution: { requests: 2 },
    routing: { routes: [{ role: "builder", model: "scripted", requests: 2 }] },
  });
});

test("a time budget cancels a request that never ends", async () => {
  const { run } = await setUp(chain, { "": silence });
  expect(await run("--max-minutes", "0.01")).toMatchObject({
    exitCode: 1,
    diagnostics: [{ code: "budget_spent", fix: expect.stringContaining("--max-minutes") }],
  });
});

test("a step whose code stays wrong goes to the stronger model, with the failure", async () => {
  const files = { ...units, "test/hours.test.js": testOf("hours", "an hour", "assert.equal(hours(1), 3600)") };
  const { project, server, run } = await setUp(
    [step(1, { file_output: "src/hours.js", max_retries: 1 })],
    { "": fence(codeOf("hours", "777")) },
    files,
  );
  const stronger = await scriptedServer({ "": fence(codeOf("hours", "n * 3600")) });
  const result = await run("--stronger-base-url", stronger.url);
  expect([result.verdict, server.requests.length]).toEqual(["PASS", 2]);
  expect(stronger.requests).toMatchObject([{ text: expect.stringContaining("an hour") }]);
  expect(project.readJson(result.tasks[0].contract).routing.escalated_steps).toEqual([1]);
});

test("a file too long for the window, even if loaded, takes edits and refuses a rewrite of the part shown", async () => {
  const long = Array.from({ length: 1500 }, (_, n) => codeOf(`rate${n}`, `n + ${n}`)).join("\n");
  const edit = "<<<<<<< SEARCH\n  return n + 700;\n=======\n  return n;\n>>>>>>> REPLACE";
  const steps = [step(1, { file_output: "rates.js", prompt: "rate700 adds nothing." })];
  const files = {
    "rates.js": long,
    "plan.json": plan(steps, { context: { objective: "Aim", files_context: { "rates.js": "LOAD" } } }),
  };
  const { project, server, run } = await setUp(steps, { "": [fence(codeOf("rate700", "n")), edit] }, files);
  expect((await run("--context-tokens", "2048")).steps).toMatchObject([{ status: "completed", attempts: 2 }]);
  expect(server.requests[0].text).toContain(codeOf("rate700", "n + 700"));
  expect(project.read("rates.js")).toBe(long.replace("n + 700;", "n;"));
});

test("a dry run of a plan lists its steps, names what cannot fit, and leaves no trace", async () => {
  const { project, server, run } = await setUp(chain.toReversed(), {});
  project.commit();
  expect(await run("--dry-run")).toMatchObject({ exitCode: 0, steps: [{ id: 1 }, { id: 2 }, { id: 3 }] });
  expect(codes(await run("--dry-run", "--context-tokens", "100"))).toContain("request_too_large");
  expect([server.requests, project.git("status", "--porcelain", "--ignored")]).toEqual([[], ""]);
});

test("undo restores a plan's files, keeps a later edit, and the plan then runs afresh", async () => {
  const { project, server, run } = await setUp(chain, { "": fence(one) }, { "f1.js": "let old;\n" });
  await run();
  project.write({ "f3.js": "let mine;\n" });
  expect(await project.specproof("undo")).toMatchObject({
    restored: ["f1.js", "f2.js"],
    diagnostics: [{ file: "f3.js" }],
  });
  expect([project.read("f1.js"), project.exists("f2.js"), project.read("f3.js")]).toEqual([
    "let old;\n",
    false,
    "let mine;\n",
  ]);
  expect((await project.specproof("undo")).exitCode).toBe(2);
  await run();
  expect(server.requests).toHaveLength(6);
});

test("a spec's dry run writes nothing; undo removes its branch, but not once it is applied", async () => {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...sprintPlan(1) }).commit();
  const { flags } = await scriptedServer(honestScript);
  expect((await project.specproof("run", specId, "--dry-run")).sprints).toMatchObject([
    { criteria: ["feat-1/AC1"], landed: false },
  ]);
  expect(project.git("status", "--porcelain", "--ignored")).toBe("");

  const [{ commit }] = (await project.specproof("run", specId, ...flags)).tasks;
  const { keptAs } = await project.specproof("undo");
  expect([
    project.git("branch", "--list", branch),
    project.git("rev-parse", keptAs),
    project.readJson(specFile).status,
  ]).toEqual(["", commit, "ready"]);

  await project.specproof("run", specId, ...flags);
  await project.specproof("apply");
  expect(await project.specproof("undo")).toMatchObject({ exitCode: 1, diagnostics: [{ code: "already_applied" }] });
});

test("clean spares recent runs, unfinished runs and RStack's own, until told otherwise", async () => {
  const { project, run } = await setUp(chain, { "": fence(one) }, { ".rstack/runs/theirs/manifest.json": {} });
  const [done, stopped] = [await run(), await run("--again", "--max-tokens", "1")];
  const removed = async (...flags) => (await project.specproof("clean", ...flags)).removed;
  expect(await removed()).toEqual([]);
  expect(await removed("--all", "--dry-run")).toEqual([done.runId, stopped.runId]);
  expect(await removed("--older-than", "0")).toEqual([done.runId]);
  expect(await removed("--all")).toEqual([stopped.runId]);
  expect(project.exists(".rstack/runs/theirs")).toBe(true);
});
