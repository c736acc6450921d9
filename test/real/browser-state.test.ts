// The board says only what is so, and `status` and the report say the same.
import "../kit/isolate.js";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Journal } from "../../src/journal/journal.js";
import { codeOf, feature, plan, spec, specFile, specId, step, testOf } from "../kit/documents.js";
import { question } from "../kit/sample-spec.js";
import { scriptedServer, silence } from "../kit/scripted-server.js";
import { open } from "./open-board.js";

const started = {
  [specFile]: spec(
    [1, 2, 3].map((n) => feature(n)),
    { status: "in-progress" },
  ),
};
const textsOf = (page, selector) => expect.poll(() => page.locator(selector).allInnerTexts(), { timeout: 30_000 });
const tilesOf = (page) =>
  expect.poll(() => page.locator(".node").evaluateAll((all) => all.map((one) => one.ariaLabel)), { timeout: 30_000 });

/** The journal of a spec's run that no process writes. Each sprint is given by its events. */
function journalOf({ root }, sprints: Record<string, (blob: string) => object[]>, ...closing) {
  const journal = Journal.create(root, { kind: "spec", subject: specId, title: "Durations", file: specFile });
  const tasks = Object.keys(sprints).map((id, at) => {
    const criteria = [{ id: `feat-${at + 1}/AC1`, text: feature(at + 1).acceptanceCriteria[0].replace("AC1: ", "") }];
    return { id, title: id, dependsOn: [], criteria };
  });
  const blob = journal.blobs.keep("words");
  const events = Object.entries(sprints).flatMap(([task, eventsOf]) =>
    [{ type: "task_started", carried: false }, ...eventsOf(blob)].map((event) => ({ ...event, task })),
  );
  for (const event of [{ type: "tasks_listed", tasks }, ...events, ...closing]) journal.append(event);
  journal.close();
  return journal.run.runId;
}

test("a run shows from its first gates on, and brings no killed run back to life", async () => {
  const waits = testOf("minutes", "waits", "return new Promise(() => setInterval(minutes, 1000))");
  const { project, page } = await open({ ...started, "test/waits.test.js": waits });
  journalOf(project, { hours: () => [] });
  await textsOf(page, ".row .badge").toEqual(["interrupted", "interrupted"]);

  const run = project.start("run", specId, "--again", ...(await scriptedServer({ "": silence })).flags);
  await textsOf(page, ".row .badge").toEqual(["starting", "starting", "interrupted"]);
  expect(await page.locator(".row .command").count()).toBe(0);
  expect((await project.shell("status")).stdout).toMatch(
    /Specs\n.* starting .*\n\nRuns\n.* starting .*\n.* interrupted/,
  );
  expect((await project.specproof("report")).state).toBe("interrupted");

  await run.kill();
  await textsOf(page, ".row .badge").toEqual(["interrupted", "interrupted"]);
});

test.for(["SIGSTOP", "SIGKILL"] as const)("after a %s to ui, no tile or clock runs on", async (signal) => {
  const { project, page, child } = await open({ "plan.json": plan([step(1, { file_output: "a.txt" })]) });
  onTestFinished(() => void child.kill("SIGCONT"));
  await page.clock.install();
  await page.reload();
  const run = project.start("run", "plan.json", ...(await scriptedServer({ "": silence })).flags);
  await page.locator("li", { hasText: "running" }).getByRole("link").click();
  await page.getByRole("link", { name: "Part 1: running" }).click();
  await page.getByText("Asked of scripted").waitFor();

  child.kill(signal);
  await run.kill();
  await page.clock.runFor(60_000);
  await textsOf(page, "[role=status]").toEqual(["disconnected"]);
  await tilesOf(page).toEqual(["1. Part 1: unknown"]);
  await page.getByRole("link", { name: "Timeline" }).click();
  await textsOf(page, ".tabs [aria-current]").toEqual(["Timeline"]);
  const before = await page.locator("body").innerText();
  await page.clock.runFor(5000);
  expect(await page.locator("body").innerText()).toBe(before);
  expect(await page.locator(".busy").count()).toBe(0);

  if (signal === "SIGKILL") return;
  child.kill("SIGCONT");
  await textsOf(page, "[role=status]").toEqual(["interrupted"]);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("work that was turned down is not completed, a failed planner is not pending, and their spec is not under way", async () => {
  const { project, page, url } = await open(started);
  const planned = (...steps) => ({
    type: "task_planned",
    steps: steps.map(([type, description], at) => ({ id: at + 1, type, description, dependsOn: [], hash: "" })),
  });
  const asked = (step, reply, more) => [
    { type: "attempt_started", step, model: "scripted", prompt: [reply] },
    {
      ...{ type: "attempt_ended", step, model: "scripted", role: "builder", reply, milliseconds: 1, ...more },
      usage: { promptTokens: 1, completionTokens: 1 },
    },
  ];
  const wrote = (step, output) => [
    ...asked(step, output, { accepted: { output, over: "" } }),
    { type: "step_ended", step, status: "completed" },
  ];
  const failed = [
    { type: "task_judged", judgement: { verdict: "FAIL", checks: [], criteria: [], gates: [] } },
    { type: "task_ended", verdict: "FAIL", modified: [], deleted: [], reason: "14 is not 7200" },
  ];
  const sprints = {
    hours: (blob) => [
      planned(["code_generation", "The test"], ["code_generation", "The code"]),
      ...[...wrote(1, blob), ...wrote(2, blob)],
      { type: "repair_started", by: "builder", steps: [{ id: 2, reason: "16 is not 7200" }] },
      ...[...wrote(2, blob), ...failed],
    ],
    days: (blob) => [...asked(0, blob, { problem: "it is no plan" }), failed[1]],
    weeks: (blob) => [planned(["agent", "The agent"]), ...wrote(1, blob), ...failed],
  };
  const runId = journalOf(project, sprints, { type: "run_ended", verdict: "FAIL" });
  await textsOf(page, ".row .badge").toEqual(["fail", "fail"]);
  expect((await project.specproof("status")).specs).toMatchObject([{ status: "in-progress", shown: "FAIL" }]);
  await page.getByRole("link", { name: "Durations" }).first().click();
  await textsOf(page, ".headline .badge").toEqual(["fail"]);
  expect(await page.locator(".busy").count()).toBe(0);

  await page.goto(`${url.href}#run=${runId}`);
  const states = ["The test: completed", "The code: sent back", "Plan the sprint: failed", "The agent: sent back"];
  await tilesOf(page).toEqual(expect.arrayContaining(states.map((state) => expect.stringContaining(state))));
  expect(await page.locator(".node.good").count()).toBe(1);
  await page.getByRole("link", { name: "The agent: sent back" }).click();
  await textsOf(page, ".attempt > summary .badge").toEqual(["sent back"]);
  expect((await project.shell("report")).stdout).toMatch(
    /The test<br>completed.*The code<br>sent back.*Plan the sprint<br>failed.*The agent<br>sent back/s,
  );
});

test("a stopped run says what it waits for, and its sprint was not interrupted", async () => {
  const { project, page, url } = await open(started);
  const stop = { type: "run_stopped", reason: "It changes more than code", fix: "add --allow-change Makefile" };
  await page.goto(`${url.href}#run=${journalOf(project, { hours: () => [] }, stop)}`);
  await textsOf(page, ".notice .sub").toEqual([`What to do: ${stop.fix}`]);
  await textsOf(page, ".badge").toEqual(["stopped", "stopped"]);
  expect((await project.shell("report")).stdout).toContain(stop.fix);
});

test("a second tap on Answer answers nothing more, and an answer can be changed", async () => {
  const clarificationQuestions = [question(1), question(2), question(3)];
  const unclear = spec([feature(1)], { status: "needs-clarification", clarificationQuestions });
  const { project, page, url } = await open({ [specFile]: unclear });
  const answers = () => project.readJson(specFile).resolvedClarifications.map(({ answer }) => answer);
  await page.goto(`${url.href}#spec=${specFile}`);
  const [first, second] = [0, 1].map((at) => page.locator("form").nth(at));
  for (const form of [second, first]) await form.getByRole("radio").first().check();

  const { x, y } = await first.getByRole("button", { name: "Answer" }).boundingBox();
  await Promise.all([page.waitForResponse("**/api/answer?*"), page.mouse.dblclick(x + 20, y + 10)]);
  await page.waitForResponse("**/api/spec?*");
  await page.mouse.click(x + 20, y + 10);
  await page.waitForResponse("**/api/spec?*");
  expect(answers()).toEqual(["A"]);
  expect(await page.getByRole("alert").count()).toBe(0);

  await first.getByRole("radio").last().check();
  await first.getByRole("button", { name: "Change answer" }).click();
  await first.getByText("Answered: Sundays are free").waitFor();
  expect(answers()).toEqual(["B"]);
});

test("an agent's run is at work while the agent is, and completed only once it is proven", async () => {
  const { project, page } = await open({ [specFile]: spec([feature(1)]) });
  const files = {
    "src/hours.js": codeOf("hours", "n * 3600"),
    "test/hours.test.js": testOf("hours", "feat-1/AC1 doubles", "assert.equal(hours(2), 7200)"),
  };
  const go = project.path("../go");
  project.write({ "../turns.json": [{ files, shell: `until [ -e '${go}' ]; do sleep 0.1; done` }] });
  const program = path.join(import.meta.dirname, "../kit/scripted-agent.mjs");
  const agent = `headless:node '${program}' '${project.path("../turns.json")}' headless`;
  const run = project.start("run", specId, "--agent", agent);

  await textsOf(page, ".row .badge").toEqual(["running", "running"]);
  await page.getByRole("link", { name: "Durations" }).last().click();
  await tilesOf(page).toEqual(["1. Convert hours: running"]);
  project.write({ "../go": "" });
  await page.locator(".node.good").waitFor();
  expect(await page.locator("h2 .badge").innerText()).toBe("pass");
  await textsOf(page, "[role=status]").toEqual(["pass"]);
  await page.locator(".node", { hasText: "1 turn" }).click();
  await textsOf(page, ".attempt b").toEqual(["Turn 1"]);
  for (const text of [await page.locator("body").innerText(), (await run.ended).stderr])
    expect(text).not.toMatch(/attempt|no tool/i);
});
