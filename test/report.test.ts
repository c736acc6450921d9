import path from "node:path";
import { expect, test, vi } from "vitest";
import { report } from "../src/actions/report.js";
import { quote } from "../src/formats/quoted-text.js";
import { Journal } from "../src/journal/journal.js";
import { readRun } from "../src/journal/read-journal.js";
import { viewRun } from "../src/report/view-run.js";
import { viewStep } from "../src/report/view-step.js";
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
import { commitOnBranch, judgementOf, recordRun } from "./kit/record-run.js";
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
  expect(stdout).toMatch(/src\/hours.js<\/code> new, \+3 −0 \(Convert hours, [0-9a-f]{7}\)/);
  expect(stdout).toMatch(/Convert days, not landed.*\+ {2}return n \* 7;/s);
  expect(await project.specproof("report", specId, "--out", "out/Report.HTML")).toMatchObject({
    format: "html",
    file: "out/Report.HTML",
  });
  expect(project.read("out/Report.HTML")).toContain("<svg");

  const detail = viewStep(project.root, runId, `sprint-${specId}-1`, 2);
  expect(detail.attempts).toMatchObject([{ reply: hours[0], problem: expect.any(String) }, { reply: hours[1] }]);
  expect(detail.attempts[0].prompt).toContain("<cue hours>");

  const repaired = viewStep(project.root, runId, `sprint-${specId}-2`, 2);
  expect(repaired.attempts[0].sentBack).toContain("feat-2/AC1");
  expect(detail.attempts.map(({ sentBack }) => sentBack)).toEqual([undefined, undefined]);

  const journal = `.rstack/runs/${runId}/journal.jsonl`;
  const withoutTrials = (line) =>
    JSON.stringify(JSON.parse(line), (key, value) => (key === "trials" ? undefined : value));
  project.write({ [journal]: project.read(journal).replace(/.+/g, withoutTrials), [specFile]: null });
  expect((await project.shell("report")).stdout).toContain("| feat-1/AC1 doubles | not recorded | not recorded |");
});

test("the report is of the branch: each commit with its own proof, whichever run landed it, and every run's cost", async () => {
  const project = new ScratchProject(units).commit();
  const warns = (evidence) => ({ checks: [{ name: "no_placeholders", status: "WARN", evidence }] });
  const first = commitOnBranch(
    project,
    "Add the table, fixes #12 @team",
    { "migrations/001_fees.sql": "create table fees ();\n", "package.json": { dependencies: { pg: "^8.1.0" } } },
    1,
  );
  const replaced = commitOnBranch(project, "Draft the route", { "src/draft.js": "1\n" }, 2);
  recordRun(project, [
    { judgement: judgementOf(1, warns("a TODO stays")), commit: first, usd: 0.0006 },
    { judgement: judgementOf(2, { test: "the draft", ...warns("a draft's concern") }), commit: replaced, usd: 0.01 },
  ]);
  project.git("branch", "--force", branch, first);
  const byHand = commitOnBranch(project, "Tidy up", { "notes.txt": "tidy\n" });
  const second = commitOnBranch(project, "Add the route", { "src/route.js": "2\n" }, 2);
  recordRun(project, [{ commit: first }, { judgement: judgementOf(2), commit: second, usd: 0.1 }]);
  project.write({ "later.txt": "main moves on\n" }).git("add", "later.txt");
  project.git("commit", "--quiet", "--message", "Unrelated");

  const read = async () => (await report({ project: project.root })).text.replaceAll("&#36;", "$");
  const { stdout, stderr } = await project.shell("report");
  expect([stdout.replaceAll("&#36;", "$"), stderr]).toEqual([`${await read()}\n`, ""]);
  for (const checkedOut of ["main", branch]) {
    project.git("switch", "--quiet", checkedOut);
    const text = await read();
    expect(text).toMatch(
      /^## ⚠️ DONE WITH CONCERNS.*\n\n2 of 2 criteria proven, 2 of 2 sprints landed. Unproven: 1 of 3/,
    );
    expect(text.match(/(?<=^\| )[0-9a-f]{7}(?= \|)/gm)).toEqual([first, byHand, second].map((id) => id.slice(0, 7)));
    expect(text).toMatch(
      /Tidy up<br>by .* \| ⚠️ unproven.*pg \^8.1.0.*Migrations\s+- added \*\*migrations\/001_fees.sql/s,
    );
    expect(text).toMatch(
      /a TODO stays.*4 files.*\| test 1 \| fails.*\| test 2 \| fails.*\+create table.*in 2 runs.*\$0.1106/s,
    );
    expect(text).not.toMatch(/draft|Unrelated|later.txt|#12|@team/i);
  }

  project.git("commit", "--quiet", "--amend", "--message", `Reword it\n\n${project.git("log", "-1", "--format=%b")}`);
  expect(await read()).toMatch(/2 of 2 criteria proven.*Reword it \| ✅ PASS/s);
  project.write({ "src/route.js": "3\n" }).git("commit", "--quiet", "--all", "--amend", "--no-edit");
  expect(await read()).toMatch(/1 of 2 criteria proven.*Reword it \| ⚠️ unproven/s);
  project.git("revert", "--no-edit", "HEAD");
  expect(await read()).toMatch(/1 of 2 sprints landed.*its commit was reverted/s);
});

test("feedback is shown, and is a concern until a commit that no reviewer saw has landed", async () => {
  const project = new ScratchProject(units).commit();
  const commit = commitOnBranch(project, "Add the route", { "src/route.js": "1\n" }, 1);
  recordRun(project, [{ judgement: judgementOf(1), commit }]);
  const reviewFeedback = [
    { text: quote("@ada: use a 409. Closes #7"), sprints: { s1: "the first draft" } },
    { text: "Log it too", sprints: { s1: "same" } },
  ];
  project.write({ [specFile]: spec([feature(1)], { metadata: { reviewFeedback } }) });
  const { text } = await report({ project: project.root });
  expect(text).toMatch(/lacks 1 piece of feedback.*- revised \*\*Sprint 1\*\*<br>&#64;.*use a 409/s);
  expect(text).toContain("not landed **Sprint 1**<br>Log it too");
  expect(text).not.toMatch(/@ada|#7|other-peoples|PASS: /);
});

test("during a replay, a squashed sprint keeps its proof, and one that is off the branch has none", async () => {
  const project = new ScratchProject(units).commit();
  const [first, second] = [1, 2].map((n) => commitOnBranch(project, `Add part ${n}`, { [`${n}.js`]: "1\n" }, n));
  const runId = recordRun(project, [
    { judgement: judgementOf(1), commit: first },
    { judgement: judgementOf(2), commit: second },
  ]);
  project.git("merge", "--squash", first);
  project.git("commit", "--quiet", "--message", "Squashed");
  project.git("branch", "--force", branch, "main");
  const journal = new Journal(project.root, readRun(project.root, runId));
  const [onto, waiting] = [project.git("rev-parse", "main"), [{ commit: second, task: "s2" }]];
  journal.append({ type: "run_resumed" });
  journal.append({ type: "branch_cut", from: second, onto, waiting, squashed: [first] });
  journal.close();
  const { text } = await report({ project: project.root });
  expect(text).toMatch(/1 of 2 criteria proven.*Add part 2\*\*<br>It is off the branch.*\| test 1 \| fails/s);
  expect(text).not.toContain("test 2");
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
  expect(await reportOn("n * 7")).toMatch(/^## ❌ FAIL.*not landed.*\+ {2}return n \* 7;.*sent back[^\n]*:::bad/s);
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
