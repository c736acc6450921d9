import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test, vi } from "vitest";
import {
  branch,
  codeOf,
  feature,
  honestScript,
  spec,
  specFile,
  specId,
  sprintPlan,
  testOf,
  units,
} from "./kit/documents.js";
import { after, feedback, landWork } from "./kit/reviewed-work.js";
import { question } from "./kit/sample-spec.js";
import { bin, ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer, silence, streamReply } from "./kit/scripted-server.js";

const patience = { timeout: 40_000, interval: 100 };

async function connect(project, ...flags) {
  const client = new Client({ name: "test", version: "1" });
  const args = [bin, "mcp", ...flags];
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args,
      cwd: project.root,
      env: process.env,
      stderr: "ignore",
    }),
  );
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: input });
    return { text: content[0].text, isError };
  }
  const say = async (name, input = {}) => (await call(name, input)).text;
  async function result() {
    for (;;) {
      const told = await say("status", { wait: 45 });
      if (!told.includes("RUNNING")) return told;
    }
  }
  return { client, call, say, result };
}

const withSpec = (more = {}) =>
  new ScratchProject({ ...units, [specFile]: spec([feature(1)], more), ...sprintPlan(1) }).commit();

test("the definitions fit in 8 KB, and only the mcp command loads the SDK", async () => {
  const { tools } = await (await connect(new ScratchProject())).client.listTools();
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "new next spec answer check run revise status verify apply drift",
  );
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(8000);
  const dist = path.dirname(bin);
  const holders = readdirSync(dist).filter(
    (file) =>
      file.endsWith(".js") && readFileSync(path.join(dist, file), "utf8").includes("@modelcontextprotocol/sdk/"),
  );
  expect(holders).toEqual([expect.stringMatching(/^serve-mcp-/)]);
});

test("the official client takes a spec from an open question to a proven commit", async () => {
  const project = withSpec({ status: "needs-clarification", clarificationQuestions: [question(1)] });
  const server = await scriptedServer(honestScript);
  const { say } = await connect(project, ...server.flags);
  expect(await say("check", { paths: [specFile] })).toMatch(/^OK: 1 of 1/);
  expect(await say("run", { target: specId })).toMatch(/^BLOCKED.*Do Sundays count/s);
  expect(server.requests).toEqual([]);

  expect(await say("answer", { spec: specId, questionId: "Q1", answer: "B" })).toContain("Sundays are free");
  const verdict = await say("run", { target: specId });
  expect(verdict).toMatch(/^PASS: 1 of 1 sprints.*1 of 1 criteria proven.*Next: specproof apply/s);
  expect(verdict).toContain(project.git("rev-parse", "--short=7", branch));
  expect(verdict.length).toBeLessThan(500);
  expect(await say("apply")).toContain("Applied 1 commit");
  expect(project.read("src/hours.js")).toContain("3600");
});

test("a failed run names the test and its file", async () => {
  const server = await scriptedServer({ ...honestScript, "<cue hours>": fence(codeOf("hours", "n * 7")) });
  const { call, say } = await connect(withSpec(), ...server.flags);
  const { text, isError } = await call("run", { target: specId });
  expect(await say("status")).toContain("FAIL Convert hours: ");
  expect([isError, text]).toEqual([false, expect.stringMatching(/^FAIL.*feat-1\/AC1 doubles/s)]);
  expect(text).toContain("test/hours.test.js");
});

test("a slow run goes to the background, a second call joins it, and status waits for its verdict", async () => {
  const held = [];
  const server = await scriptedServer({ ...honestScript, "<cue hours>": (response) => held.push(response) });
  const { say, result } = await connect(withSpec(), ...server.flags, "--wait", "0.3");
  expect(await say("run", { target: specId })).toMatch(/^RUNNING/);
  await vi.waitUntil(() => held.length > 0, patience);
  expect(await say("run", { target: specFile, hint: "Hurry" })).toMatch(/already running.*RUNNING/s);
  expect(await say("status")).toContain("running, 0 of 1 sprints");
  streamReply(held[0], honestScript["<cue hours>"]);
  expect(await result()).toMatch(/ended:\nPASS/);
  expect(server.requests).toHaveLength(2);
  expect(await say("status")).toContain("PASS, 1 of 1 sprints; next: specproof apply");
});

test("a run stops when asked or when the client leaves, and resumes without repeating a step", async () => {
  const project = withSpec();
  const server = await scriptedServer({
    ...honestScript,
    "<cue hours>": [silence, silence, honestScript["<cue hours>"]],
  });
  const { client, say, result } = await connect(project, ...server.flags, "--wait", "0.3");
  await say("run", { target: specId });
  await vi.waitUntil(() => server.asked("<cue hours>").length === 1, patience);
  expect(`${await say("run", { target: specId, stop: true })}${await result()}`).toContain("STOPPED");
  await say("run", { target: specId });
  await vi.waitUntil(() => server.asked("<cue hours>").length === 2, patience);
  await client.close();
  expect((await project.specproof("status")).runs).toMatchObject([{ state: "stopped" }]);
  expect((await project.specproof("run", specId, ...server.flags)).verdict).toBe("PASS");
  expect(server.asked("<cue hours test>")).toHaveLength(1);
});

test("no argument grants what only the user's flags may", async () => {
  const bent = {
    "src/minutes.js": codeOf("minutes", "n * 6"),
    "test/minutes.test.js": testOf("minutes", "a minute has 60 seconds", "assert.equal(minutes(2), 12)"),
  };
  const project = withSpec().write(bent);
  const { call, say } = await connect(project);
  for (const name of ["baseUrl", "apiKeyEnv", "agent", "sandbox", "allowRead", "project"]) {
    expect(await call("run", { target: specId, [name]: "x" })).toEqual({
      isError: true,
      text: expect.stringContaining(`run takes no ${name}`),
    });
  }
  expect((await call("verify", { allowTestChanges: true })).isError).toBe(true);
  expect(await call("run", { target: "absent.json" })).toEqual({
    isError: true,
    text: expect.stringContaining("fix: name a plan's file"),
  });
  expect(await say("verify")).toMatch(/^FAIL.*old_tests_hold.*a minute has 60 seconds.*test\/minutes.test.js/s);
  expect(await (await connect(project, "--allow-test-changes")).say("verify")).toMatch(/^DONE_WITH_CONCERNS/);
});

test("only the user chooses the base, so committing hides nothing, and no reply teaches a waiver", async () => {
  const project = withSpec();
  const base = project.git("rev-parse", "HEAD");
  const test = testOf("minutes", "a minute has 60 seconds", "assert.equal(minutes(2), 12)");
  project.write({ "src/minutes.js": codeOf("minutes", "n * 6"), "test/minutes.test.js": test }).commit();
  const { call, say } = await connect(project, "--base", base);
  expect(await call("verify", { base: "HEAD" })).toMatchObject({ isError: true });
  const told = await say("verify");
  expect(told).toMatch(/^FAIL.*old_tests_hold: old tests in test\/minutes.test.js/s);
  expect(told).not.toMatch(/trailer|Tests-Changed/);
});

test("run uses the agent that the server was given", async () => {
  const { say } = await connect(withSpec(), "--agent", "no-such-agent");
  expect(await say("run", { target: specId })).toContain("no-such-agent is not on the PATH");
});

test("a run's result is withheld once its spec has changed", async () => {
  const project = withSpec();
  const { say } = await connect(project, "--wait", "0.001", ...(await scriptedServer(honestScript)).flags);
  expect(await say("run", { target: specId })).toMatch(/^RUNNING/);
  await vi.waitUntil(async () => (await project.specproof("status")).runs[0]?.state === "ended", patience);
  project.write({ [specFile]: spec([feature(1), feature(2)]) });
  expect(await say("run", { target: specId })).toMatch(/^STALE/m);
});

/** A project whose new test hangs on a request to this process, so that we see its gate begin and end. */
async function withHangingGate() {
  const held = [];
  const server = createServer((_, response) => held.push(response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const hanging = `import { test } from "node:test";\ntest("waits", async () => { await fetch("http://127.0.0.1:${server.address().port}"); });\n`;
  const project = new ScratchProject(units).commit().write({ "test/waits.test.js": hanging });
  const session = await connect(project, "--wait", "0.3", "--no-sandbox");
  expect(await session.say("verify")).toMatch(/^RUNNING/);
  await vi.waitUntil(() => held.length > 0, patience);
  return { ...session, project, server, response: held[0] };
}

test("a verdict on files that have since changed is withheld", async () => {
  const { project, server, response, result } = await withHangingGate();
  project.write({ "src/minutes.js": codeOf("minutes", "0") });
  server.on("request", (_, later) => later.end());
  response.end();
  expect(await result()).toMatch(/ended:\nSTALE/);
});

test("a gate's process ends when the client leaves", async () => {
  const { client, response } = await withHangingGate();
  await client.close();
  await vi.waitUntil(() => response.destroyed, patience);
});

test("new gives the first step, and next holds it until its files are written", async () => {
  const { say } = await connect(new ScratchProject(units).commit());
  expect(await say("new", { title: "Late fees" })).toMatch(/^Created kitty-specs\/001-late-fees.*step 1 of 4/s);
  expect(await say("next", { result: "success" })).toMatch(/step 1 of 4.*Not done yet/s);
});

test("what other code prints goes to stderr, and calls under way are answered after stdin ends", async () => {
  const project = new ScratchProject({ "noisy.cjs": 'process.stdin.on("end", () => console.log("chatter"));' });
  const child = spawn(process.execPath, ["--require", "./noisy.cjs", bin, "mcp"], { cwd: project.root });
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "status", arguments: {} } };
  child.stdin.end(`not JSON\n${JSON.stringify(request)}\n`);
  const [stdout, stderr, [exitCode]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  expect([JSON.parse(stdout).id, exitCode]).toEqual([1, 0]);
  expect(stderr).toContain("chatter");
});

test("revise rewords nothing until it is given the id of the revision that it showed", async () => {
  const { project, server } = await landWork();
  const { say, result } = await connect(project, ...server.flags);
  const shown = await say("revise", { spec: specId, feedback, approve: "yes" });
  expect(shown).toContain(`+ feat-1/AC1: ${after}`);
  expect(project.read(specFile)).not.toContain(after);
  const told = await say("revise", { spec: specId, feedback, approve: /approve: "(\w+)"/.exec(shown)[1] });
  expect(told.includes("RUNNING") ? await result() : told).toContain("1 of 1 sprints landed");
  expect(project.git("show", `${branch}:src/hours.js`)).toContain("n * 60");
});
