// The narrow moments that a random kill seldom hits, Ctrl-C, and a disk that takes no more.
import { execFile } from "node:child_process";
import { chmodSync, readdirSync } from "node:fs";
import { promisify } from "node:util";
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
  units,
} from "./kit/documents.js";
import { bin, ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer, silence } from "./kit/scripted-server.js";

const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const until = (condition) => vi.waitUntil(condition, { timeout: 100_000 });
const onePlan = (more = {}) => ({ "plan.json": plan([step(1, { file_output: "one.js", max_retries: 0 })], more) });
const oneSprint = { ...units, "specproof.yaml": "gates:\n  test: node --test\n", [specFile]: spec([feature(1)]) };
const planFile = `.bober/plans/sprint-${specId}-1.json`;

async function setUp(files, script) {
  const project = new ScratchProject(files);
  if (specFile in files) project.commit();
  const server = await scriptedServer(script);
  const args = ["run", ...(specFile in files ? [specFile, "--builder", "plan"] : ["plan.json"]), ...server.flags];
  return { project, server, args, run: (...flags) => project.specproof(...args, ...flags) };
}

/** Leaves the journal as a kill just before its last event of this type would have. */
function crashBefore(project, type) {
  const file = `.rstack/runs/${readdirSync(project.path(".rstack/runs"))[0]}/journal.jsonl`;
  const lines = project.read(file).split(/(?<=\n)/);
  const kept = lines.findLastIndex((line) => JSON.parse(line).type === type);
  expect(kept).toBeGreaterThan(0);
  project.write({ [file]: lines.slice(0, kept).join("") });
}

test.each([
  ["plan", onePlan({ rollback_strategy: "revert_files" })],
  ["spec", oneSprint],
])("a crash neither grants a failed %s fresh attempts nor takes them away", async (_, files) => {
  const { project, server, run } = await setUp(files, { "": "" });
  await run("--hint", "Try harder");
  const round = server.requests.length;
  crashBefore(project, "run_ended");
  expect([(await run("--hint", "Try harder")).verdict, server.requests.length]).toEqual(["FAIL", round]);
  await run();
  crashBefore(project, "attempts_renewed");
  await run();
  expect(server.requests).toHaveLength(3 * round);
});

test("a planner's answer survives a crash, and a plan that is replaced is kept", async () => {
  const outline = JSON.stringify({ files: [{ path: "src/hours.js", exports: ["hours"], task: "Convert." }] });
  const edited = JSON.stringify(sprintPlan(1, { planned_from: "older criteria" })[planFile]);
  const { project, server, run } = await setUp({ ...oneSprint, [planFile]: edited }, { "": outline });
  await run("--max-tokens", "1");
  const [kept] = readdirSync(project.path(".bober/plans")).filter((name) => name.endsWith(".old"));
  expect(project.read(`.bober/plans/${kept}`)).toBe(edited);
  crashBefore(project, "task_planned");
  project.write({ [planFile]: null });
  await run("--max-tokens", "1");
  expect([project.exists(planFile), server.requests.length]).toEqual([true, 1]);
});

test.each(["request", "gate"])("Ctrl-C during a %s stops the run, which then carries on", async (moment) => {
  const gate = { "specproof.yaml": "gates:\n  test: test -e judged || { touch judged; sleep 600; }\n" };
  const reply = fence(codeOf("one", "1"));
  const inGate = moment === "gate";
  const { project, server, args, run } = await setUp(
    { ...onePlan(), ...(inGate && gate) },
    { "": inGate ? reply : [silence, reply] },
  );
  const first = project.start(...args, "--json");
  await until(() => (inGate ? project.exists("judged") : server.requests.length));
  const stopped = JSON.parse((await first.kill("SIGINT")).stdout);
  expect([stopped.exitCode, stopped.stopped, codes(stopped)]).toEqual([1, true, ["interrupted"]]);
  expect([(await run()).exitCode, server.requests.length]).toEqual([0, inGate ? 1 : 2]);
});

/** Signals the run while git holds the branch's lock. */
async function signalledWhileLanding(signal) {
  const context = await setUp({ ...oneSprint, ...sprintPlan(1) }, honestScript);
  const { project, args } = context;
  const hook = ".git/hooks/reference-transaction";
  project.write({
    [hook]: "#!/bin/sh\ntouch .git/landing\nwhile [ -e .git/hold ]; do sleep 0.05; done\n",
    ".git/hold": "",
  });
  chmodSync(project.path(hook), 0o755);
  const first = project.start(...args);
  await until(() => project.exists(".git/landing"));
  const ended = first.kill(signal);
  project.write({ ".git/hold": null });
  await ended;
  await until(() => project.git("branch", "--list", branch));
  return context;
}

test("Ctrl-C lets a landing finish; once it is applied, status and --again say that nothing is left", async () => {
  const { project, server, run } = await signalledWhileLanding("SIGINT");
  expect([(await run()).verdict, server.requests.length]).toEqual(["PASS", 2]);
  const next = async () => (await project.specproof("status")).runs[0].next;
  expect(await next()).toContain("apply");
  await project.specproof("apply");
  expect(await next()).toBeUndefined();
  expect(codes(await run("--again"))).toContain("already_applied");
});

test("a kill during a landing leaves git no lock, and undo finds the commit that the journal missed", async () => {
  const { project } = await signalledWhileLanding("SIGKILL");
  expect((await project.specproof("undo")).exitCode).toBe(0);
  expect(project.git("branch", "--list", branch)).toBe("");
});

test("a write that finds no room stops the run and cuts no file, and the run resumes once there is room", async () => {
  const [before, after] = ["a", "b"].map((letter, index) =>
    `// ${letter}\n`.repeat(index ? 3 : 20_000).concat(codeOf("one", "1")),
  );
  const { project, server, args, run } = await setUp(
    { ...onePlan(), "one.js": before },
    { "": `I removed the comments.\n${fence(after)}` },
  );
  // A limit on the size of files fails a write part-way, as a full disk does, and needs no privileges.
  const limited = ["-c", 'ulimit -f 32 && exec "$@"', "sh", process.execPath, bin, ...args, "--json"];
  const { stdout } = await promisify(execFile)("sh", limited, { cwd: project.root }).catch((failure) => failure);
  expect(JSON.parse(stdout)).toMatchObject({ exitCode: 1, stopped: true, diagnostics: [{ code: "no_room" }] });
  expect(project.read("one.js")).toBe(before);
  expect([(await run()).exitCode, project.read("one.js"), server.requests.length]).toEqual([0, after, 1]);
  await project.specproof("undo");
  expect(project.read("one.js")).toBe(before);
});
