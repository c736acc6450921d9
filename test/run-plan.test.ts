import { chmodSync, statSync, symlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { codeOf, plan, step, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer, silence, streamReply } from "./kit/scripted-server.js";

const [one, two] = [codeOf("one", "1"), codeOf("two", "2")];
const needsJson = { type: "analysis", validation: { type: "json" } };
const statuses = ({ steps }) => steps.map(({ status }) => status);

async function setUp(document, script, files = {}) {
  const project = new ScratchProject({ "plan.json": document, ...files });
  const server = await scriptedServer(script);
  return { project, server, run: (...flags) => project.specproof("run", "plan.json", ...server.flags, ...flags) };
}

test("a request holds the plan's context and direct dependencies, stable parts first", async () => {
  const context = {
    objective: "The aim",
    constraints: ["A rule"],
    files_context: { "seen.txt": "LOAD", "named.txt": "REFERENCE" },
  };
  const steps = [
    step(1, { type: "analysis" }),
    step(2, { type: "decision", depends_on: [1] }),
    step(3, { depends_on: [2], file_output: "a.js" }),
  ];
  const script = { "<cue 1>": "A finding", "<cue 2>": "A choice", "<cue 3>": fence(one) };
  const { project, server, run } = await setUp(plan(steps, { context }), script, {
    "seen.txt": "Seen words",
    "named.txt": "Unseen words",
  });

  expect(await run()).toMatchObject({ exitCode: 0, verdict: "DONE_WITH_CONCERNS" });
  const [{ text }] = server.asked("<cue 3>");
  expect(text).toMatch(/The aim.*A rule.*named\.txt.*Seen words.*A choice.*a\.js.*<cue 3>/s);
  expect(text).not.toMatch(/Unseen words|A finding|<cue 2>/);
  expect(project.read("a.js")).toBe(one);
  expect(project.readJson("plan.json").status).toBe("completed");
  expect((await run("--strict")).exitCode).toBe(1);
  expect(server.requests).toHaveLength(3);
});

test("a loaded file is shown as the step's ancestors left it, however its path is spelled", async () => {
  const context = { objective: "Aim", files_context: { "./a.js": "LOAD" } };
  const steps = [
    step(1, { file_output: "lib/../a.js" }),
    step(2, { type: "analysis" }),
    step(3, { type: "analysis", depends_on: [1] }),
  ];
  const { server, run } = await setUp(
    plan(steps, { context }),
    { "<cue 1>": fence(two), "": "Noted" },
    { "a.js": one },
  );
  await run("--concurrency", "1");
  expect(server.requests.map(({ text }) => text.includes(two))).toEqual([false, false, true]);
});

test.each([
  ["retry_with_context", 1, 3, ["failed", "not_run", "completed"]],
  ["skip", 0, 1, ["skipped", "skipped", "completed"]],
  ["halt", 1, 1, ["failed", "not_run", "not_run"]],
])("on_failure %s", async (on_failure, exitCode, requests, expected) => {
  const steps = [step(1, { ...needsJson, on_failure }), step(2, { depends_on: [1] }), step(3)];
  const { server, run } = await setUp(plan(steps), { "<cue 1>": "Plain words", "": "Fine" });
  const result = await run("--concurrency", "1");
  expect([result.exitCode, server.asked("<cue 1>").length, statuses(result)]).toEqual([exitCode, requests, expected]);
});

test("a halt cancels the requests in flight", async () => {
  const steps = [step(1, { ...needsJson, on_failure: "halt" }), step(2)];
  const { run } = await setUp(plan(steps), { "<cue 1>": "Plain words", "<cue 2>": silence });
  expect(statuses(await run("--concurrency", "2"))).toEqual(["failed", "not_run"]);
});

test("a rollback restores bytes, modes and folders, and the next run asks only the failed step", async () => {
  const steps = [
    step(1, { file_output: "a.js" }),
    step(2, { file_output: "x/y/b.js" }),
    step(3, { ...needsJson, depends_on: [1, 2], max_retries: 0 }),
  ];
  const script = { "<cue 3>": ["No", "{}"], "": fence(two) };
  const { project, server, run } = await setUp(plan(steps, { rollback_strategy: "revert_files" }), script, {
    "a.js": "let a;\r\n",
  });
  chmodSync(project.path("a.js"), 0o750);

  expect((await run()).exitCode).toBe(1);
  expect([project.read("a.js"), statSync(project.path("a.js")).mode & 0o777, project.exists("x")]).toEqual([
    "let a;\r\n",
    0o750,
    false,
  ]);
  expect((await run()).exitCode).toBe(0);
  expect([project.read("x/y/b.js"), server.requests.length]).toEqual([two, 4]);
});

test("a rollback keeps an edit made between two writes of the file", async () => {
  const steps = [
    step(1, { file_output: "a.js" }),
    step(2, { depends_on: [1] }),
    step(3, { file_output: "a.js", depends_on: [2] }),
  ];
  const document = plan([...steps, step(4, { ...needsJson, depends_on: [3] })], { rollback_strategy: "revert_files" });
  const edit = (response) => {
    project.write({ "a.js": "let mine;\n" });
    streamReply(response, "Fine");
  };
  const { project, run } = await setUp(document, { "<cue 2>": edit, "<cue 4>": "No", "": fence(one) });
  expect((await run()).diagnostics).toContainEqual(expect.objectContaining({ code: "file_kept", file: "a.js" }));
  expect(project.read("a.js")).toBe("let mine;\n");
});

test("an edit made while the model writes fails the step and survives", async () => {
  const edit = (response) => {
    project.write({ "a.js": "let mine;\n" });
    streamReply(response, fence(one));
  };
  const { project, run } = await setUp(plan([step(1, { file_output: "a.js" })]), { "": edit });
  expect(statuses(await run())).toEqual(["failed"]);
  expect(project.read("a.js")).toBe("let mine;\n");
});

test("an edited step is asked again with its dependants, and no other", async () => {
  const steps = [step(1), step(2, { depends_on: [1] }), step(3)];
  const { project, server, run } = await setUp(plan(steps), { "<cue 1>": "A", "<cue 2>": "B", "<cue 3>": "C" });
  await run();
  project.write({ "plan.json": plan(steps.with(0, step(1, { prompt: "Better. <cue 1>" })), { status: "completed" }) });
  await run();
  expect([1, 2, 3].map((id) => server.asked(`<cue ${id}>`).length)).toEqual([2, 2, 1]);
  await run("--again");
  expect(server.requests).toHaveLength(8);
});

test("a failing test is shown to the writer of the code that it uses, and to no other", async () => {
  const steps = [step(1, { file_output: "src/hours.js" }), step(2, { file_output: "src/one.js" })];
  const files = { ...units, "test/hours.test.js": testOf("hours", "an hour", "assert.equal(hours(1), 3600)") };
  const script = {
    "<cue 1>": [fence(codeOf("hours", "n * 777")), fence(codeOf("hours", "n * 3600"))],
    "<cue 2>": fence(one),
  };
  const { server, run } = await setUp(plan(steps), script, files);
  expect(await run()).toMatchObject({ verdict: "PASS", steps: [{ attempts: 2 }, { attempts: 1 }] });
  expect(server.asked("<cue 1>")[1].text).toMatch(/an hour.*777/s);
});

test("a killed run shows as interrupted, excludes a second process while live, and resumes", async () => {
  const steps = [step(1, { file_output: "a.js" }), step(2, { file_output: "b.js", depends_on: [1] })];
  const { project, server, run } = await setUp(plan(steps), {
    "<cue 1>": fence(one),
    "<cue 2>": [silence, fence(two)],
  });
  const first = project.start("run", "plan.json", ...server.flags);
  await vi.waitUntil(() => server.asked("<cue 2>").length, { timeout: 60_000 });
  expect(await run()).toMatchObject({ exitCode: 2, diagnostics: [{ code: "run_in_progress" }] });
  await first.kill();
  expect((await project.specproof("status")).runs).toMatchObject([
    { state: "interrupted", progress: { done: 1, total: 2 } },
  ]);
  expect(await run()).toMatchObject({ exitCode: 0, steps: [{ attempts: 1 }, { attempts: 1 }] });
  expect(server.requests).toHaveLength(3);
});

test("context.project chooses where a plan writes, and --project beats it", async () => {
  const [named, chosen] = [new ScratchProject(), new ScratchProject()];
  const { run } = await setUp(
    plan([step(1, { file_output: "a.js" })], { context: { objective: "Aim", project: named.root } }),
    { "": fence(one) },
  );
  await run("--project", chosen.root);
  expect([named.exists("a.js"), chosen.exists("a.js")]).toEqual([false, true]);
  await run();
  expect(named.exists("a.js")).toBe(true);
});

const writing = (file_output) => plan([step(1, { file_output })]);
const loading = (file) => plan([step(1)], { context: { objective: "Aim", files_context: { [file]: "LOAD" } } });

test.each([
  ["path_outside_project", writing("../a.js")],
  ["path_outside_project", writing("dangling")],
  ["protected_path", writing("sub/.GIT/config")],
  ["protected_path", writing(".claude/settings.json")],
  ["protected_path", writing("./plan.json")],
  ["secret_file", writing(".env.local")],
  ["secret_file", loading("innocent.txt")],
  ["missing_file", loading("absent.txt")],
  ["unreadable_file", writing("folder")],
  ["bad_path", writing("folder/file/a.js")],
])("%s is refused before any request (%#)", async (code, document) => {
  const { project, server, run } = await setUp(document, {}, { ".env.local": "KEY=1\n", "folder/file": "" });
  symlinkSync(project.path("../nowhere"), project.path("dangling"));
  symlinkSync(".env.local", project.path("innocent.txt"));
  expect(await run()).toMatchObject({
    exitCode: 2,
    diagnostics: [{ code, file: "plan.json", line: expect.any(Number) }],
  });
  expect([server.requests.length, project.exists(".rstack")]).toEqual([0, false]);
});

test("--allow-read lets a plan load a secret file", async () => {
  const { server, run } = await setUp(loading(".env"), { "": "Fine" }, { ".env": "KEY=1\n" });
  await run("--allow-read", ".env");
  expect(server.requests[0].text).toContain("KEY=1");
});

test("a plan's escapes do not reach the terminal", async () => {
  const { project, server } = await setUp(
    plan([step(1, { description: "\u001b]0;x\u0007Title" })], { context: { objective: "\u001b[2JAim" } }),
    { "": "Fine" },
  );
  const { stdout, stderr } = await project.shell("run", "plan.json", ...server.flags);
  expect(stdout).toContain("Aim");
  expect(stdout + stderr).not.toContain("\u001b");
});

test("a failed plan's work that was cleared away is written again, with no request repeated", async () => {
  const steps = [step(1, { file_output: "a.js" }), step(2, { ...needsJson, max_retries: 0 })];
  const { project, server, run } = await setUp(plan(steps), { "<cue 1>": fence(one), "<cue 2>": ["Words", "{}"] });
  expect((await run()).verdict).toBe("FAIL");
  project.write({ "a.js": null });
  expect((await run()).exitCode).toBe(0);
  expect([project.read("a.js"), server.asked("<cue 1>").length]).toEqual([one, 1]);
});

test("a completed plan whose work is gone does not pass on the gates alone", async () => {
  const { project, run } = await setUp(plan([step(1, { file_output: "a.js" })]), { "<cue 1>": fence(one) }, units);
  expect((await run()).verdict).toBe("PASS");
  project.write({ "a.js": null });
  const { verdict, tasks } = await run();
  expect([verdict, tasks[0].checks.at(-1).name]).toEqual(["DONE_WITH_CONCERNS", "outputs_present"]);
});

test("a completed plan is never repaired or rolled back for tests that broke later", async () => {
  const document = plan([step(1, { file_output: "src/one.js" })], { rollback_strategy: "revert_files" });
  const { project, server, run } = await setUp(document, { "": fence(one) }, units);
  await run();
  expect(await run("--hint", "Two")).toMatchObject({ exitCode: 2, diagnostics: [{ code: "nothing_to_hint" }] });
  project.write({ "src/minutes.js": codeOf("minutes", "0") });
  const failed = { verdict: "FAIL", diagnostics: [{ fix: expect.stringMatching(/--again$/) }] };
  expect([await run(), await run()]).toMatchObject([failed, failed]);
  expect([project.read("src/one.js"), server.requests.length]).toEqual([one, 1]);
});

test("a retry of a file ends by asking for that file alone", async () => {
  const { server, run } = await setUp(plan([step(1, { file_output: "a.js" })]), { "": ["", fence(one)] });
  await run();
  expect(server.requests.map(({ text }) => /the whole of a\.js in one code block.*$/.test(text))).toEqual([
    false,
    true,
  ]);
});
