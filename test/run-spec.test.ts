import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { viewRun } from "../src/report/view-run.js";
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
import { fence, scriptedServer, silence, streamReply } from "./kit/scripted-server.js";

const wrongHours = fence(codeOf("hours", "n * 7"));
const redBase = { "src/minutes.js": codeOf("minutes", "n") };
const chain = [feature(1), feature(2, { dependencies: ["feat-1"] })];

async function setUp(features, script = {}, files = {}) {
  const plans = Object.assign({}, ...features.map((_, index) => sprintPlan(index + 1)));
  const project = new ScratchProject({ ...units, [specFile]: spec(features), ...plans, ...files }).commit();
  const server = await scriptedServer({ ...honestScript, ...script });
  return {
    project,
    server,
    run: (...flags) => project.specproof("run", specId, ...server.flags, ...flags),
    landed: () => project.git("log", "--reverse", "--format=%s", `main..${branch}`).split("\n"),
  };
}

test("sprints land as one proven commit each, beside an untouched checkout, and apply brings them in", async () => {
  const { project, server, run, landed } = await setUp(chain);
  project.write({ "src/minutes.js": "work in progress" });
  const result = await run();
  expect(result).toMatchObject({
    exitCode: 0,
    verdict: "PASS",
    branch,
    tasks: [{ criteria: [{ id: "feat-1/AC1", state: "proven" }] }, {}],
  });
  expect(landed()).toEqual(["Convert hours", "Convert days"]);
  expect([project.exists("src/hours.js"), project.read("src/minutes.js")]).toEqual([false, "work in progress"]);
  expect(project.readJson(specFile).status).toBe("completed");

  rmSync(project.path(".rstack"), { recursive: true });
  expect((await run()).verdict).toBe("PASS");
  expect(server.requests).toHaveLength(4);

  expect(await project.specproof("apply")).toMatchObject({ exitCode: 0, commits: 2 });
  expect(project.exists("src/days.js")).toBe(true);
  expect(await project.specproof("check", "--strict", ".rstack", ".bober")).toMatchObject({
    exitCode: 0,
    diagnostics: [],
  });
});

test("a failed sprint blocks its dependants, and a person's edit of its kept work lands", async () => {
  const { project, server, run, landed } = await setUp(chain, { "<cue hours>": wrongHours });
  const { tasks, diagnostics, next } = await run("--again");
  expect(tasks.map(({ verdict }) => verdict)).toEqual(["FAIL", "BLOCKED"]);
  expect(next).toMatch(new RegExp(`^specproof run .* --base-url ${server.url}(?!.*--(again|json))`));
  const told = [
    diagnostics.at(-1).fix.split("then: ")[1],
    (await project.specproof("status")).runs[0].next,
    ...project.readJson(tasks[0].contract).next_steps,
  ];
  expect(told).toEqual([next, next, next]);
  const kept = `${diagnostics.at(-1).fix.match(/its work in (.+) or add/)[1]}/src/hours.js`;
  writeFileSync(kept, readFileSync(kept, "utf8").replace("7", "3600"));
  expect((await run("--hint", "Think in seconds")).verdict).toBe("PASS");
  expect([landed().length, server.asked("<cue hours>").length]).toEqual([2, 2]);
  expect(server.asked("<cue days>")[0].text).toContain("Think in seconds");
});

test("a test that proves nothing is rewritten", async () => {
  const hollow = fence(testOf("hours", "feat-1/AC1 runs", "hours(2)"));
  const { server, run } = await setUp([feature(1)], { "<cue hours test>": [hollow, honestScript["<cue hours test>"]] });
  expect((await run()).verdict).toBe("PASS");
  expect(server.requests.map(({ cue }) => cue)).toEqual(["<cue hours test>", "<cue hours>", "<cue hours test>"]);
});

test("parallel sprints that write the same file both land, the later on top of the earlier", async () => {
  const listing = (n, name) => {
    const [[file, document]] = Object.entries(sprintPlan(n));
    return {
      [file]: plan([...document.steps, step(3, { prompt: `<cue list ${name}>`, file_output: "UNITS.txt" })], {
        id: document.id,
      }),
    };
  };
  const append = (name) => (response) => {
    const shown = /```txt\n(.*?)```/s.exec(server.asked(`<cue list ${name}>`).at(-1).text)[1];
    streamReply(response, fence(`${shown}${name}\n`));
  };
  const script = { "<cue list hours>": append("hours"), "<cue list days>": append("days") };
  const { project, server, run } = await setUp([feature(1), feature(2)], script, {
    "UNITS.txt": "minutes\n",
    ...listing(1, "hours"),
    ...listing(2, "days"),
  });
  expect((await run("--concurrency", "2")).verdict).toBe("PASS");
  expect(project.git("show", `${branch}:UNITS.txt`).split("\n").sort()).toEqual(["days", "hours", "minutes"]);
  expect(server.requests).toHaveLength(7);
});

test("a kill and a cleared cache cost only the request in flight", async () => {
  const { project, server, run, landed } = await setUp(chain, { "<cue days>": [silence, honestScript["<cue days>"]] });
  project.env.XDG_CACHE_HOME = project.path("../cache");
  const first = project.start("run", specFile, ...server.flags);
  await vi.waitUntil(() => server.asked("<cue days>").length, { timeout: 100_000 });
  await first.kill();
  project.write({ "../cache": null });
  expect((await run()).verdict).toBe("PASS");
  expect([landed().length, server.requests.length]).toEqual([2, 5]);
});

test("a changed feature has its own sprint alone built again, in its place", async () => {
  const { project, server, run, landed } = await setUp([feature(1), feature(2)]);
  await run("--concurrency", "1");
  const stored = project.readJson(specFile);
  stored.features[0].acceptanceCriteria = ["AC1: When hours(2) is called, then it returns exactly 7200."];
  project.write({ [specFile]: stored });
  expect((await run()).verdict).toBe("PASS");
  expect(landed()).toEqual(["Convert hours", "Convert days"]);
  expect([project.readJson(specFile).version, server.asked("<cue days>").length]).toEqual([2, 1]);
});

test("--again starts over and keeps the old commits reachable", async () => {
  const { project, server, run, landed } = await setUp([feature(1)]);
  const [{ commit }] = (await run()).tasks;
  await run("--again");
  expect([landed().length, server.requests.length]).toEqual([1, 4]);
  expect(project.git("rev-parse", `refs/specproof/shelved/${specId}`)).toBe(commit);
});

test("a test that was red before may stay red while sprints land, but fails the run and is named as the cause", async () => {
  const { project, run, landed } = await setUp([feature(1)], {}, redBase);
  const result = await run();
  expect(result).toMatchObject({ exitCode: 1, diagnostics: [{ code: "tests_still_failing" }] });
  expect(landed()).toEqual(["Convert hours"]);
  expect(await viewRun(project.root, result.runId)).toMatchObject({
    shown: "FAIL",
    problems: [{ message: expect.stringContaining("a minute has 60 seconds") }],
  });
  expect((await project.shell("report")).stdout).toMatch(/still fail.*a minute has 60 seconds/);
});

test("red tests and gates of the base are named before the first request", async () => {
  const files = { ...redBase, "specproof.yaml": "gates:\n  test: node --test\n  lint: exit 1\n" };
  const { project, server } = await setUp([feature(1)], { "<cue hours test>": silence }, files);
  const running = project.start("run", specId, ...server.flags);
  await vi.waitUntil(() => server.requests.length, { timeout: 100_000 });
  const { stderr } = await running.kill();
  expect(stderr).toContain("these tests already fail: a minute has 60 seconds");
  expect(stderr).toContain("`exit 1` already fails");
});

test("a known failure is a concern, and does not fail the run", async () => {
  const known = {
    "test/old.test.js": 'import test from "node:test";\ntest("old and red", () => { throw new Error("red"); });\n',
    "specproof.yaml": "knownFailures: [old and red]\n",
  };
  const { run } = await setUp([feature(1)], {}, known);
  expect(await run()).toMatchObject({ exitCode: 0, verdict: "DONE_WITH_CONCERNS" });
});

test("a hint revives a failed sprint of a stopped run, and the user's later commit comes under the branch", async () => {
  const refuse = (response) => response.writeHead(400).end("{}");
  const right = honestScript["<cue hours>"];
  const script = {
    "<cue hours>": ["", "", "", right],
    "<cue days>": [refuse, refuse, honestScript["<cue days>"]],
  };
  const { project, run, landed } = await setUp([feature(1), feature(2)], script);
  expect(await run("--concurrency", "1")).toMatchObject({ stopped: true, tasks: [{ verdict: "FAIL" }, {}] });
  await run("--concurrency", "1", "--hint", "Reply with the file");
  expect(landed()).toEqual(["Convert hours"]);
  project.write({ "NOTES.md": "Later work\n" }).commit();
  expect(await run()).toMatchObject({ verdict: "PASS", diagnostics: [] });
  expect(project.git("rev-parse", `${branch}~2`)).toBe(project.git("rev-parse", "main"));
});

test("apply spares an ignored file, and has nothing to do once the branch is merged and deleted", async () => {
  const { project, run } = await setUp([feature(1)], {}, { [`${specId}/notes.md`]: "A folder named as the spec\n" });
  await run();
  project.write({ ".git/info/exclude": "hours.js\n", "src/hours.js": "let mine;\n" });
  expect([(await project.specproof("apply")).exitCode, project.read("src/hours.js")]).toEqual([1, "let mine;\n"]);
  await project.write({ "src/hours.js": null }).specproof("apply");
  project.git("branch", "--delete", branch);
  expect(await project.specproof("apply")).toMatchObject({ exitCode: 0, commits: 0 });
});

test.each([
  ["no_commit", (project) => project.write({ ".git": null })],
  ["branch_checked_out", (project) => project.git("switch", "--quiet", "--create", branch)],
  [
    "protected_path",
    (project) => project.write(sprintPlan(1, { steps: [step(1, { file_output: "specproof.yaml" })] })),
  ],
])("%s is refused before any request", async (code, arrange) => {
  const { project, server, run } = await setUp([feature(1)]);
  arrange(project);
  expect(await run()).toMatchObject({ exitCode: 2, diagnostics: [{ code }] });
  expect(server.requests).toEqual([]);
});
