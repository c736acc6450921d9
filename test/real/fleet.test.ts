// A real Temporal server, a bare git remote, and workers in processes and folders of their own. Models are scripted.
import "../kit/isolate.js";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { bundleWorkflowCode, DefaultLogger, Runtime, Worker } from "@temporalio/worker";
import { expect, test, vi } from "vitest";
import { branch, specFile, specId } from "../kit/documents.js";
import { scriptedServer, silence, streamReply } from "../kit/scripted-server.js";
import { open } from "./open-board.js";
import { multiples, rightCode, script, setUpFleet, sprintId, until, upTo, wrongCode } from "./set-up-fleet.js";

vi.setConfig({ testTimeout: 360_000 });

const savedHistory = path.resolve(import.meta.dirname, "fleet-history.json");
const logger = new DefaultLogger("ERROR");
Runtime.install({ logger });
const bundling = bundleWorkflowCode({ workflowsPath: path.resolve("dist/workflow.js"), logger });
const replay = async (history) => Worker.runReplayHistory({ workflowBundle: await bundling }, history);

const journalOf = (project, { runId }) =>
  project
    .read(`.rstack/runs/${runId}/journal.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
const landings = (project) =>
  project.git("log", "--format=%(trailers:key=Specproof-Sprint,valueonly)", branch).split("\n").filter(Boolean).sort();
const verdicts = ({ tasks }) => tasks.map(({ verdict }) => verdict);
const ended = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("three sprints on two workers end as they do on one machine, and the history replays", async () => {
  const [local, project] = [multiples(3, { 3: [1, 2] }), multiples(3, { 3: [1, 2] })];
  for (const one of [local, project])
    one.write({ ".husky/commit-msg": 'echo "On: $(git rev-parse HEAD)" >>"$1"' }).commit();
  const repaired = { "<code 3>": [wrongCode(3), rightCode(3)] };
  const fleet = await setUpFleet(project);
  const workers = [await fleet.startWorker(repaired), await fleet.startWorker(repaired)];
  const here = await local.specproof("run", specId, ...(await scriptedServer({ ...script, ...repaired })).flags);
  const there = await fleet.run();

  expect([here.verdict, there.verdict, there.exitCode]).toEqual(["PASS", "PASS", 0]);
  const tree = `${branch}^{tree}`;
  expect([project.git("rev-parse", tree), fleet.remote.git("rev-parse", tree)]).toEqual(
    Array(2).fill(local.git("rev-parse", tree)),
  );
  expect(landings(project)).toEqual(upTo(3).map(sprintId));
  // No clone has installed the hook, and each commit has passed it on its own parent.
  const logged = (format) => project.git("log", `--format=${format}`, `main..${branch}`);
  expect(logged("%(trailers:key=On,valueonly,separator=)")).toBe(logged("%P"));
  for (const { server, folder } of workers) {
    expect(server.requests.length).toBeGreaterThan(0);
    expect(folder.git("status", "--porcelain")).toBe("");
  }
  expect(fleet.remote.git("for-each-ref", "refs/specproof")).toBe("");

  // A sprint is judged once more if another has landed meanwhile, which is a matter of timing.
  const story = (entries, task) =>
    entries.filter((entry) => entry.task === task && entry.type !== "task_judged").map(({ type }) => type);
  for (const task of [undefined, ...upTo(3).map(sprintId)]) {
    expect(story(journalOf(project, there), task)).toEqual(story(journalOf(local, here), task));
  }
  const claims = (owner, { tasks }) =>
    tasks
      .map(({ contract }) => owner.readJson(contract))
      .map(({ task_id, status, files_modified }) => [task_id, status, files_modified]);
  expect(claims(project, there)).toEqual(claims(local, here));
  const statuses = (owner) =>
    [specFile, ...["plans", "contracts"].map((kind) => `.bober/${kind}/${sprintId(3)}.json`)].map(
      (file) => owner.readJson(file).status,
    );
  expect(statuses(project)).toEqual(statuses(local));
  expect((await project.specproof("status")).specs).toMatchObject([{ status: "completed" }]);
  expect((await project.shell("report")).stdout).toContain("feat-3/AC1");
  expect((await project.specproof("apply")).exitCode).toBe(0);

  const [history] = await fleet.temporal.histories();
  await replay(history);
  const text = JSON.stringify(history, null, 1);
  const payloads = [...text.matchAll(/"data": "([^"]+)"/g)].map(([, data]) => Buffer.from(data, "base64")).join();
  expect(payloads).toContain(sprintId(3));
  expect(payloads + text).not.toMatch(/times\d|multiplies|a project/i);
  if (process.env.RECORD) {
    const anonymous = text.replace(/"identity": "[^"]*"/g, '"identity": "worker"').replace(/"\d+@[^"]*"/g, '"worker"');
    writeFileSync(savedHistory, `${JSON.stringify(JSON.parse(anonymous))}\n`);
  }
});

test("a history that an earlier build saved replays, and one with another ticket does not", async () => {
  const history = JSON.parse(readFileSync(savedHistory, "utf8"));
  await replay(history);

  const [payload] = history.events[0].workflowExecutionStartedEventAttributes.input.payloads;
  const ticket = JSON.parse(Buffer.from(payload.data, "base64").toString());
  payload.data = Buffer.from(JSON.stringify({ ...ticket, sprints: ticket.sprints.slice(0, 2) })).toString("base64");
  await expect(replay(history)).rejects.toThrow(/determin/i);
});

test("killing a worker, the client and the server loses nothing and lands nothing twice", async () => {
  const project = multiples(4);
  const fleet = await setUpFleet(project);
  const doomed = await fleet.startWorker(Object.fromEntries(upTo(4).map((n) => [`<code ${n}>`, silence])));
  const client = project.start("run", specId, ...fleet.flags);
  await until(() => doomed.server.requests.length === 2);
  const { cue } = doomed.server.requests[0];
  const state = `refs/specproof/fleet/${specId}/sprints/${sprintId(cue.match(/\d/)[0])}:fleet.json`;
  await until(() => fleet.remote.git("show", state).includes("attempt_ended"));
  const { page } = await open({}, project);
  await page.locator("li", { hasText: "running" }).last().getByRole("link").click();
  await page.getByRole("link", { name: "Part 1: completed" }).first().waitFor();
  await Promise.all([doomed.kill(), client.kill()]);
  await page.getByRole("status").getByText("with a fleet").waitFor();
  expect(await page.locator(".busy").count()).toBe(0);

  const survivor = await fleet.startWorker();
  await until(() => landings(fleet.remote).length > 0);
  expect(ended(await project.specproof("run", specId, ...survivor.server.flags))).toEqual(["run_on_fleet"]);
  const attached = fleet.run();
  await until(() => project.git("branch", "--list", branch) !== "");
  expect(landings(fleet.remote).length).toBeLessThan(4);
  await fleet.temporal.restart();

  const result = await attached;
  expect(result.verdict).toBe("PASS");
  await page.getByRole("status").getByText("pass").waitFor();
  expect(await page.locator(".node:not(.good)").count()).toBe(0);
  expect([landings(project), landings(fleet.remote)]).toEqual(Array(2).fill(upTo(4).map(sprintId)));
  expect(survivor.server.asked(cue)).toEqual([]);
  expect(journalOf(project, result).filter(({ type }) => type === "task_ended")).toHaveLength(4);
  const histories = await fleet.temporal.histories();
  expect(histories).toHaveLength(1);
  await replay(histories[0]);
});

test("a sprint lands once though its worker dies just after pushing it, and another clone can attach", async () => {
  const project = multiples(1);
  const fleet = await setUpFleet(project);
  const doomed = await fleet.startWorker();
  const hook = `#!/bin/sh\ngrep -v "^0\\{40\\}" | grep -q " refs/heads/" && kill -9 ${doomed.pid}\nexit 0\n`;
  chmodSync(fleet.remote.write({ "hooks/post-receive": hook }).path("hooks/post-receive"), 0o755);
  const client = project.start("run", specId, ...fleet.flags, "--json");
  await doomed.ended;
  expect(landings(fleet.remote)).toEqual([sprintId(1)]);
  expect(ended(JSON.parse((await client.kill("SIGINT")).stdout))).toEqual(["detached"]);
  const { page } = await open({}, project);
  await page.locator("li", { hasText: "with a fleet" }).last().getByRole("link").click();
  await page.getByRole("status").getByText("with a fleet").waitFor();
  expect(await page.locator("h2 .badge").innerText()).toBe("unknown");
  expect((await project.specproof("status")).runs).toMatchObject([{ state: "detached" }]);

  const [other, heir] = [fleet.clone(), await fleet.startWorker()];
  expect(verdicts(await other.specproof("run", specId, ...fleet.flags))).toEqual(["PASS"]);
  expect(verdicts(await fleet.run())).toEqual(["PASS"]);
  expect([landings(other), landings(project), heir.server.requests]).toEqual([[sprintId(1)], [sprintId(1)], []]);
  await page.getByRole("status").getByText("pass").waitFor();
  expect(await page.locator("h2 .badge").innerText()).toBe("pass");
});

test("a failed sprint blocks its dependants, and a person's edit to its work travels back", async () => {
  const project = multiples(2, { 2: [1] });
  const fleet = await setUpFleet(project);
  const worker = await fleet.startWorker({ "<code 1>": wrongCode(1) });
  const failed = await fleet.run();
  expect([failed.exitCode, ...verdicts(failed)]).toEqual([1, "FAIL", "BLOCKED"]);

  const work = path.join(failed.diagnostics[0].fix.match(/its work in (.+) or add/)[1], "src/times1.js");
  writeFileSync(work, readFileSync(work, "utf8").replace("999", "1"));
  expect(verdicts(await fleet.run())).toEqual(["PASS", "PASS"]);
  expect(worker.server.asked("<code 1>")).toHaveLength(2);

  const tip = project.git("rev-parse", branch);
  project.git("branch", "-D", branch);
  expect(ended(await fleet.run())).toEqual(["remote_ahead"]);
  expect(fleet.remote.git("rev-parse", branch)).toBe(tip);
});

test("a budget or --cancel stops the fleet, and the run carries on here from what was done", async () => {
  const project = multiples(1);
  const fleet = await setUpFleet(project);
  const worker = await fleet.startWorker({ "<code 1>": silence });
  expect(await fleet.run("--max-tokens", "100")).toMatchObject({
    stopped: true,
    diagnostics: [{ code: "budget_spent" }],
  });
  expect(worker.server.requests).toHaveLength(1);

  const client = project.start("run", specId, ...fleet.flags);
  await until(() => worker.server.requests.length === 2);
  await client.kill("SIGINT");
  expect(await fleet.run("--cancel")).toMatchObject({ stopped: true, diagnostics: [{ code: "cancelled" }] });
  expect(ended(await fleet.run("--max-minutes", "0.01"))).toEqual(["budget_spent"]);
  expect((await worker.kill("SIGTERM")).exitCode).toBe(0);

  const server = await scriptedServer(script);
  expect((await project.specproof("run", specId, ...server.flags)).verdict).toBe("PASS");
  expect(server.requests.map(({ cue }) => cue)).toEqual(["<code 1>"]);
});

test("a worker takes no job while its model server is down, and sprints that are ready together share a budget", async () => {
  const fleet = await setUpFleet(multiples(3));
  let isDown = true;
  const unlessDown = (line) => (response) => (isDown ? response.writeHead(500).end() : streamReply(response, line));
  const lines = Object.entries({ ...script, "Say ok.": "ok" }).map(([cue, line]) => [cue, unlessDown(line)]);
  const { server } = await fleet.startWorker(Object.fromEntries(lines));
  // A request costs 120, so this allows the two of one sprint.
  const run = fleet.run("--max-tokens", "200");
  await until(() => server.asked("Say ok.").length > 0);
  const before = server.requests.length;
  await until(() => server.requests.length >= before + 6);
  expect(new Set(server.requests.slice(before).map(({ cue }) => cue))).toEqual(new Set(["Say ok."]));

  isDown = false;
  const { diagnostics, usage } = await run;
  expect(diagnostics).toMatchObject([{ code: "budget_spent" }]);
  expect(usage).toMatchObject([{ requests: 2 }]);
});

test("a client needs no price for a money budget, and no worker to cancel a run", async () => {
  const project = multiples(1);
  const fleet = await setUpFleet(project);
  const client = project.start("run", specId, ...fleet.flags, "--max-usd", "5");
  const placed = until(() => project.git("for-each-ref", "refs/specproof/fleet") !== "");
  await Promise.race([placed, client.ended]);
  await client.kill("SIGINT");

  expect(ended(await fleet.run("--cancel"))).toEqual(["cancelled"]);
  expect(fleet.remote.git("for-each-ref", "refs/specproof")).toBe("");
  const server = await scriptedServer(script);
  expect((await project.specproof("run", specId, ...server.flags)).verdict).toBe("PASS");
});

test("a worker given a namespace that does not exist says so, and exits", async () => {
  const fleet = await setUpFleet(multiples(1));
  const [folder, server] = [fleet.clone(), await scriptedServer(script)];
  folder.env.TEMPORAL_NAMESPACE = "absent";
  expect(await folder.specproof("worker", ...fleet.flags, ...server.flags)).toMatchObject({
    exitCode: 2,
    diagnostics: [{ code: "temporal_unreachable", message: expect.stringContaining("absent") }],
  });
});
