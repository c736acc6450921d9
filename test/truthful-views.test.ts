// What status, the report and the board say must be so. All three draw the views that are read here.
import { expect, test, vi } from "vitest";
import { viewRun } from "../src/report/view-run.js";
import {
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

function setUp(files = sprintPlan(1)) {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...files }).commit();
  const run = async (script, ...flags) => {
    const { runId } = await project.specproof("run", specId, ...(await scriptedServer(script)).flags, ...flags);
    return viewRun(project.root, runId);
  };
  const runs = async () => (await project.specproof("status")).runs;
  return { project, run, runs, report: async () => (await project.shell("report")).stdout };
}

test("a reworded criterion whose sprint fails is not proven, and a refused planner is not accepted", async () => {
  const { project, run, report } = setUp();
  expect((await run(honestScript)).tally.proven).toBe(1);
  const reworded = { acceptanceCriteria: ["AC1: When hours(3) is called, then it returns 10800."] };
  project.write({ [specFile]: spec([feature(1, reworded)]), [Object.keys(sprintPlan(1))[0]]: null });
  const view = await run({ "": "no plan" }, "--builder", "plan");
  expect(view).toMatchObject({ shown: "FAIL", tally: { proven: 0 }, tasks: [{ criteria: [{ state: "untested" }] }] });
  expect(view.attempts.at(-1)).toMatchObject({ step: 0, problem: expect.any(String) });
  expect(await report()).toContain("0 of 1 criterion proven");
});

test("every attempt that the tests turned down is sent back, and the page has the terminal's advice", async () => {
  const { run, report } = setUp();
  const view = await run({
    ...honestScript,
    "<cue hours>": [fence(codeOf("hours", "n * 7")), fence(codeOf("hours", "n * 8"))],
  });
  const fates = view.attempts.filter(({ step }) => step === 2).map(({ sentBack }) => sentBack);
  expect(fates).toEqual([expect.stringContaining("7200"), expect.stringContaining("7200")]);
  expect(view.problems).toMatchObject([{ fix: expect.stringMatching(/edit its work in .*--hint.*--base-url/) }]);
  expect(await report()).toMatch(/^(?!.*--base-url).*Next: specproof run.*--hint.*sent back/s);
});

test("a killed run is stopped once another starts over", async () => {
  const { project, runs } = setUp();
  const server = await scriptedServer({ "": silence });
  for (const flags of [[], ["--again"]]) {
    const asked = server.requests.length;
    const running = project.start("run", specId, ...server.flags, ...flags);
    await vi.waitUntil(() => server.requests.length > asked, 60_000);
    if (flags.length === 0) await running.kill();
  }
  expect((await runs()).map(({ shown }) => shown)).toEqual(["running", "stopped"]);
});

test("after apply, an edit makes the verdict stale, and --again has nothing to do", async () => {
  const { project, run, runs, report } = setUp();
  await run(honestScript);
  await project.specproof("apply");
  expect((await runs())[0].shown).toBe("PASS");
  project.write({ "src/hours.js": codeOf("hours", "3600 * n") });
  expect((await runs())[0]).toMatchObject({ shown: "stale", stale: "src/hours.js was edited" });
  project.git("checkout", "src");
  expect(await run({}, "--again")).toMatchObject({ shown: "nothing to do", tally: { earlier: 1 } });
  expect(await report()).not.toContain("0 of 1");
  expect((await runs())[1].shown).toBe("replaced");
});

test("a plan that rolls back names the files, and one that passed is stale after any edit", async () => {
  const { project, runs, report } = setUp({
    "plan.json": plan([step(1, { file_output: "src/minutes.js", max_retries: 0 })], {
      rollback_strategy: "revert_files",
    }),
  });
  const run = async (expression) =>
    project.specproof(
      "run",
      "plan.json",
      ...(await scriptedServer({ "<cue 1>": fence(codeOf("minutes", expression)) })).flags,
    );
  const { runId } = await run("n * 61");
  expect((await viewRun(project.root, runId)).tasks[0].restored).toEqual(["src/minutes.js"]);
  expect(await report()).toMatch(/rolled back.*src\/minutes/);
  await run("60 * n");
  expect((await runs())[0].shown).toBe("PASS");
  project.write({ "test/minutes.test.js": null });
  expect((await runs())[0].shown).toBe("stale");
});

test("gates that are running are a state of their own", async () => {
  const waits = testOf("hours", "feat-1/AC1 waits", "return new Promise(() => setInterval(hours, 1000))");
  const { project, runs } = setUp();
  project.start("run", specId, ...(await scriptedServer({ ...honestScript, "<cue hours test>": fence(waits) })).flags);
  const { runId } = await vi.waitUntil(async () => (await runs())[0], 60_000);
  await expect.poll(async () => (await viewRun(project.root, runId)).tasks[0]?.judging, { timeout: 60_000 }).toBe(true);
});

test("verify writes a reviewer's page, with what no test executed marked in the diff", async () => {
  const { project } = setUp({});
  project.write({
    "src/hours.js": "export function hours(n) {\n  if (n < 0) {\n    return 0;\n  }\n  return n * 3600;\n}\n",
    "test/hours.test.js": testOf("hours", "two hours", "assert.equal(hours(2), 7200)"),
  });
  expect(await project.specproof("verify", "--deep", "--report", "review.md")).toMatchObject({ report: "review.md" });
  expect(project.read("review.md")).toMatch(
    /### Concerns.*### Proof.*two hours.*### Changes.*return 0;\n! No test executes/s,
  );
  expect((await project.specproof("status")).lastVerdict.stale).toBe(false);
  expect(project.read("review.md")).toContain("1 line that no test executes");
  expect((await project.specproof("verify", "--report", "review.md")).exitCode).toBe(0);
  project.write({ "notes.md": "Mine\n" });
  for (const file of ["notes.md", "-"]) expect((await project.specproof("verify", "--report", file)).exitCode).toBe(2);
  expect(project.read("notes.md")).toBe("Mine\n");
});
