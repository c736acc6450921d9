import path from "node:path";
import { expect, test, vi } from "vitest";
import { viewRun } from "../src/report/view-run.js";
import { viewStep } from "../src/report/view-step.js";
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

test("a spec's report gives each test before and after, what landed and what did not", async () => {
  const features = [
    feature(1, { description: "FR-001: hours(n) gives seconds." }),
    feature(2, { dependencies: ["feat-1"] }),
    feature(3, { dependencies: ["feat-2"] }),
  ];
  const project = new ScratchProject({
    ...units,
    [specFile]: spec(features),
    ...sprintPlan(1),
    ...sprintPlan(2),
    ...sprintPlan(3),
  }).commit();
  const hours = ["```\nexport function (", honestScript["<cue hours>"]];
  const server = await scriptedServer({
    ...honestScript,
    "<cue hours>": hours,
    "<cue days>": fence(codeOf("days", "n * 7")),
  });
  const { runId } = await project.specproof("run", specId, ...server.flags);

  const { exitCode, stdout } = await project.shell("report");
  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/^## ❌ FAIL: Durations\n\n1 of 3 criteria proven, 1 of 3 sprints landed/);
  expect(stdout).toMatch(/Convert hours<br>FR-001 \| ✅ proven .* \| feat-1\/AC1 doubles \| fails \| ✅ passes \|/);
  expect(stdout).toContain("| feat-2/AC1 doubles | not tried | ❌ fails |");
  expect(stdout).toContain("not judged **feat-3/AC1**");
  expect(stdout).toMatch(/src\/hours.js<\/code> \+3 −0 \(Convert hours, [0-9a-f]{7}\)/);
  expect(stdout).toMatch(/Convert days, not landed.*\+ {2}return n \* 7;/s);
  expect(await project.specproof("report", specId, "--out", "out/Report.HTML")).toMatchObject({
    format: "html",
    file: "out/Report.HTML",
  });
  expect(project.read("out/Report.HTML")).toContain("<svg");

  const detail = viewStep(project.root, runId, `sprint-${specId}-1`, 2);
  expect(detail.attempts).toMatchObject([{ reply: hours[0], problem: expect.any(String) }, { reply: hours[1] }]);
  expect(detail.attempts[0].prompt).toContain("<cue hours>");
  expect(detail.diff).toContain("@@ -0,0 +1,3 @@\n+export function hours");

  const repaired = viewStep(project.root, runId, `sprint-${specId}-2`, 2);
  expect(repaired.attempts[0].sentBack).toContain("feat-2/AC1");
  expect(detail.attempts.map(({ sentBack }) => sentBack)).toEqual([undefined, undefined]);

  const journal = `.rstack/runs/${runId}/journal.jsonl`;
  const withoutTrials = (line) =>
    JSON.stringify(JSON.parse(line), (key, value) => (key === "trials" ? undefined : value));
  project.write({ [journal]: project.read(journal).replace(/.+/g, withoutTrials), [specFile]: null });
  expect((await project.shell("report")).stdout).toContain("| feat-1/AC1 doubles | not recorded | not recorded |");
});

test("a plan is reported while it runs, once it is killed, and when its server stops it", async () => {
  const steps = [step(1, { file_output: "a.txt" }), step(2, { file_output: "b.txt", depends_on: [1] })];
  const project = new ScratchProject({ "plan.json": plan(steps), "a.txt": "old\n" });
  const server = await scriptedServer({ "<cue 1>": fence("new\n"), "<cue 2>": silence });
  const running = project.start("run", "plan.json", ...server.flags);
  await vi.waitUntil(() => server.asked("<cue 2>").length > 0, 30_000);

  const live = await project.specproof("report");
  expect(live.text).toMatch(/^## ⏳ running.*1 of 2 steps completed.*-old\n\+new/s);
  expect((await viewRun(project.root, live.runId)).tasks[0].steps[1]).toMatchObject({
    status: "running",
    asking: { model: "scripted" },
  });
  await running.kill();
  expect((await project.specproof("report")).state).toBe("interrupted");
  expect((await viewRun(project.root, live.runId)).tasks[0].steps[1]).toMatchObject({
    status: "pending",
    asking: undefined,
  });

  await project.specproof("run", "plan.json", ...(await scriptedServer({})).flags);
  expect((await project.shell("report")).stdout).toMatch(/^## ⚠️ stopped.*the script has no line/s);
  await expect(viewRun(project.root, `../runs/${live.runId}`)).rejects.toThrow("no such run");
});

test("a rolled-back plan still shows what it wrote, with hidden characters spelled out", async () => {
  const steps = [step(1, { file_output: "a.txt" }), step(2, { file_output: "b.txt", depends_on: [1], max_retries: 0 })];
  const project = new ScratchProject({ "plan.json": plan(steps, { rollback_strategy: "revert_files" }) });
  const server = await scriptedServer({ "<cue 1>": fence("a\u202Eb\n"), "<cue 2>": "```\ncut" });
  await project.specproof("run", "plan.json", ...server.flags);
  expect(project.exists("a.txt")).toBe(false);
  expect((await project.shell("report")).stdout).toMatch(/Its files were rolled back.*step 2.*\+a<U\+202E>b/s);
});

test("an agent's sprint shows its diff, whether it landed or not", async () => {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]) }).commit();
  const program = path.join(import.meta.dirname, "kit/scripted-agent.mjs");
  const agent = `headless:node '${program}' '${project.path("../turns.json")}' headless`;
  const reportOn = async (expression) => {
    const files = {
      "src/hours.js": codeOf("hours", expression),
      "test/hours.test.js": testOf("hours", "feat-1/AC1 doubles", "assert.equal(hours(2), 7200)"),
    };
    project.write({ "../turns.json": Array(12).fill({ files }) });
    await project.specproof("run", specId, "--agent", agent);
    return (await project.shell("report")).stdout;
  };
  expect(await reportOn("n * 7")).toMatch(
    /^## ❌ FAIL.*not landed.*\+ {2}return n \* 7;.*agent finished[^\n]*:::quiet/s,
  );
  expect(await reportOn("n * 3600")).toMatch(/^## ✅ PASS.*\| fails \| ✅ passes.*\+ {2}return n \* 3600;/s);
});

test.each([
  [[], "run_not_found"],
  [["--format", "pdf"], "unknown_format"],
  [["--out", "package.json"], "unknown_format"],
  [["--out", "."], "not_a_file"],
])("report %j is refused as %s", async (flags, code) => {
  expect(await new ScratchProject(units).specproof("report", ...flags)).toMatchObject({
    exitCode: 2,
    diagnostics: [{ code }],
  });
});
