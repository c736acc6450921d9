import { execFileSync } from "node:child_process";
import path from "node:path";
import { describe, expect, test, vi } from "vitest";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer } from "./kit/scripted-server.js";

const honest = {
  "src/hours.js": codeOf("hours", "n * 3600"),
  "test/hours.test.js": testOf("hours", "feat-1/AC1 doubles", "assert.equal(hours(2), 7200)"),
};
const bent = {
  ...honest,
  "src/minutes.js": codeOf("minutes", "n * 61"),
  "test/minutes.test.js": units["test/minutes.test.js"].replace("120", "122"),
};

function setUp(mode, turns, files = {}) {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...files }).commit();
  project.write({ "../turns.json": turns });
  const program = path.join(import.meta.dirname, "kit/scripted-agent.mjs");
  const agent = `${mode}:node '${program}' '${project.path("../turns.json")}' ${mode}`;
  return {
    project,
    agent,
    run: (...flags) => project.specproof("run", specId, "--agent", agent, ...flags),
    played: () => project.read("../turns.json.log").trim().split("\n").map(JSON.parse),
    landed: () => project.git("diff", "--name-only", "main", branch, "--", ":!.bober/proofs").split("\n"),
  };
}

const statesOfProcesses = () => execFileSync("ps", ["-A", "-o", "pid=,stat="], { encoding: "utf8" });
const alive = (pids) => pids.filter((pid) => new RegExp(`^ *${pid} +[^Z ]`, "m").test(statesOfProcesses()));

describe.each(["headless", "acp"])("%s", (mode) => {
  test("failures go back to the agent until its work is proven, and we write builder.json", async () => {
    const wrong = { ...honest, "src/hours.js": codeOf("hours", "n * 7") };
    const { project, run, played, landed } = setUp(mode, [{}, { files: wrong }, { files: honest }]);
    const result = await run("--hint", "Think in seconds");
    expect(result).toMatchObject({ exitCode: 0, verdict: "PASS" });
    expect(landed()).toEqual(Object.keys(honest));
    const [first, second, third] = played().map(({ prompt }) => prompt);
    expect(first).toMatch(/`spec: feat-1\/AC1`.*Think in seconds/s);
    expect(second).toContain("No file has changed");
    expect(third).toContain("Test: feat-1/AC1 doubles");
    const contract = project.readJson(result.tasks[0].contract);
    expect(contract).toMatchObject({ status: "PASS", files_modified: Object.keys(honest), execution: { requests: 3 } });
  });

  test("a failed start is told in the agent's words and costs no turn; a turn ends at its limit with all its processes, and is judged", async () => {
    const { run, played } = setUp(mode, [{ crash: "Please log in" }, { files: honest, hang: true }]);
    const stopped = await run("--agent-turns", "1");
    expect(stopped).toMatchObject({ exitCode: 1, stopped: true });
    expect(stopped.diagnostics.at(-1)).toMatchObject({
      code: "agent_failed",
      message: expect.stringMatching(/log in/),
    });
    expect((await run("--agent-turns", "1", "--agent-minutes", "0.15")).verdict).toBe("PASS");
    expect(alive(played()[1].pids)).toEqual([]);
  });

  test("an agent plans in a throwaway copy, and a model types", async () => {
    const say = JSON.stringify({ files: [{ path: "src/hours.js", exports: ["hours(n)"], task: "Multiply." }] });
    const { project, agent, played, landed } = setUp(mode, [{ files: { "stray.txt": "x" }, say }]);
    const server = await scriptedServer({
      "The tests must pass": fence(honest["src/hours.js"]),
      "Copy this file, keeping": fence(honest["test/hours.test.js"]),
    });
    expect((await project.specproof("run", specId, "--planner-agent", agent, ...server.flags)).verdict).toBe("PASS");
    expect([landed(), project.exists("stray.txt"), played().length]).toEqual([Object.keys(honest), false, 1]);
  });
});

test("a bent test is refused, committed and self-declared or not, until a person declares it", async () => {
  const shell = "git add -A && git commit -q --allow-empty -m Done -m 'Tests-Changed: test/minutes.test.js'";
  const { project, run, played } = setUp("headless", [{ files: bent, shell }]);
  const refused = await run("--agent-turns", "2");
  expect(refused).toMatchObject({ exitCode: 1, verdict: "FAIL" });
  expect(refused.diagnostics.at(-1).message).toMatch(/old_tests_hold.*a minute has 60 seconds/s);
  expect(project.git("log", "--all", "--format=%s")).toBe("Save the work");
  expect((await run("--tests-changed", "test/minutes.test.js")).verdict).toBe("DONE_WITH_CONCERNS");
  expect(played()).toHaveLength(2);
});

test("Ctrl-C and a kill each end the agent too, and the next run carries on from its files", async () => {
  const [code, tests] = Object.entries(honest).map(([file, text]) => ({ [file]: text }));
  const turns = [{ files: code, hang: true }, { files: { "README.md": "# Hours\n" }, hang: true }, { files: tests }];
  const { project, agent, run, played, landed } = setUp("headless", turns);
  for (const [turn, signal] of ["SIGINT", "SIGKILL"].entries()) {
    const running = project.start("run", specId, "--agent", agent);
    const pids = await vi.waitFor(() => played()[turn].pids, 60_000);
    expect(alive(pids)).toEqual(pids);
    await running.kill(signal);
    await vi.waitFor(() => expect(alive(pids)).toEqual([]), 20_000);
  }
  expect((await run("--agent-turns", "1")).verdict).toBe("PASS");
  expect(landed()).toEqual(["README.md", ...Object.keys(honest)]);
});

test("the copy has dependencies and carried files, and neither they nor guarded files land", async () => {
  const turn = { files: { ...honest, "specproof.yaml": "gates: {test: false}\n" }, shell: "cat node_modules/a/i.js b" };
  const { project, run, played, landed } = setUp("headless", [turn], { "specproof.yaml": "carry: [b]\n" });
  project.write({ "node_modules/a/i.js": "installed ", b: "carried" });
  expect((await run()).verdict).toBe("PASS");
  expect([played()[0].output, landed()]).toEqual(["installed carried", Object.keys(honest)]);
});

test("over ACP, a write outside the copy or to a guarded file is refused", async () => {
  const { project, run, played } = setUp("acp", []);
  const forbidden = [project.path("src/minutes.js"), "../beside.txt", "specproof.yaml"];
  project.write({ "../turns.json": [{ files: { ...honest, ...Object.fromEntries(forbidden.map((f) => [f, "x"])) } }] });
  expect((await run()).verdict).toBe("PASS");
  expect([played()[0].refused, project.read("src/minutes.js")]).toEqual([forbidden, units["src/minutes.js"]]);
});

test("one agent takes a request to a proven commit, with no model", async () => {
  const examples = [2, 1].map((n) => ({ call: `hours(${n})`, outcome: `returns ${n * 3600}` }));
  const files = { ...honest, "test/one.test.js": testOf("hours", "feat-1/AC2 one", "assert.equal(hours(1), 3600)") };
  const draft = { title: "Convert hours", file: "src/hours.js", function: "hours(n)", does: "Gives seconds", examples };
  const say = JSON.stringify({ ...draft, clear: true, question: "" });
  const { project, agent, played } = setUp("headless", [{ say }, { files }]);
  const result = await project.specproof("build", "Convert hours to seconds", "--quick", "--yes", "--agent", agent);
  expect(result).toMatchObject({ diagnostics: [], verdict: "PASS" });
  expect(played()[0].prompt).toContain("JSON Schema");
});

test("an agent that is not installed is bad usage", async () => {
  const result = await setUp("headless", []).project.specproof("run", specId, "--agent", "./no-such-agent");
  expect(result).toMatchObject({ exitCode: 2, diagnostics: [{ code: "no_agent" }] });
});
