// A real Chromium on the built `ui` command. The model's replies are scripted.
import path from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test, vi } from "vitest";
import "../kit/isolate.js";
import { codeOf, feature, honestScript, spec, specFile, specId, sprintPlan, testOf, units } from "../kit/documents.js";
import { question } from "../kit/sample-spec.js";
import { ScratchProject } from "../kit/scratch-project.js";
import { calling, fence, scriptedServer, streamReply } from "../kit/scripted-server.js";
import { open } from "./open-board.js";
import { multiples, setUpFleet } from "./set-up-fleet.js";

const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';

test("a run is watched live, and its failed attempts open to their prompt, reply and reason, as text", async () => {
  const { project, page, expectOnlyText } = await open({ [specFile]: spec([feature(1)]), ...sprintPlan(1) });
  let waiting: Parameters<typeof streamReply>[0] | undefined;
  const server = await scriptedServer({
    "<cue hours test>": [`${markup}\n\`\`\`js\nimport`, honestScript["<cue hours test>"]],
    "<cue hours>": [(response) => (waiting = response), honestScript["<cue hours>"]],
  });
  const run = project.start("run", specId, ...server.flags, "--price", "3,15");

  await page.locator("li", { hasText: "running" }).last().getByRole("link").click();
  await page.getByRole("link", { name: "Part 2: running" }).waitFor();
  expect(await page.getByRole("status").innerText()).toBe("running");
  await vi.waitUntil(() => waiting, 60_000);
  streamReply(waiting, fence(codeOf("hours", "n * 7")));
  await page.getByRole("status").getByText("pass").waitFor();
  expect((await run.ended).exitCode).toBe(0);
  expect(await page.locator(".totals").innerText()).toContain(`$${(server.requests.length * 0.0006).toFixed(4)}`);

  const panel = page.getByRole("complementary");
  const first = panel.locator(".attempt", { hasText: "Attempt 1" });
  await page.getByRole("link", { name: "Part 1: completed" }).click();
  await first.getByText("refused", { exact: true }).click();
  await first.getByText("Prompt").click();
  expect(await first.innerText()).toContain(markup);
  expect(await first.innerText()).toContain("<cue hours test>");
  expect(await first.locator(".notice").innerText()).toMatch(/fence|block/);
  await expectOnlyText();

  for (const key of ["Escape", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await first.getByText("sent back").click();
  expect(await first.locator(".notice").innerText()).toContain("7200");
  expect(await panel.locator(".diff").innerText()).toContain("n * 3600");

  await page.getByRole("link", { name: "Timeline" }).click();
  await page.getByText("Where the time went").waitFor();
  expect(await page.locator(".lanes > .refused").count()).toBe(1);
  expect(await page.locator(".lanes > .writing").count()).toBe(3);
  await page.getByRole("link", { name: "Proof", exact: true }).click();
  expect(await page.locator(".finding", { hasText: "feat-1/AC1" }).first().innerText()).toContain("proven");
  await expectOnlyText();
});

test("questions are answered by keyboard alone, under a title whose markup stays text", async () => {
  const clarificationQuestions = [question(1), question(2, { question: "What of leap years?", options: [] })];
  const unclear = spec([feature(1)], { title: markup, status: "needs-clarification", clarificationQuestions });
  const { project, page, expectOnlyText } = await open({ [specFile]: unclear });
  await page.getByText("2 open questions").waitFor();
  await expectOnlyText();
  for (const key of ["j", "Enter"]) await page.keyboard.press(key);
  await page.getByRole("heading", { name: markup }).waitFor();

  for (const key of ["Tab", "ArrowDown", "Enter"]) await page.keyboard.press(key);
  await page.getByText("Answered: Sundays are free").waitFor();
  for (const key of ["Tab", "Tab"]) await page.keyboard.press(key);
  await page.keyboard.type("just skip them\n");
  await page.getByText("ready", { exact: true }).waitFor();
  expect(project.readJson(specFile)).toMatchObject({
    status: "ready",
    resolvedClarifications: [{ answer: "B" }, { answer: "just skip them" }],
  });
  await expectOnlyText();
});

test("a feature appears with its mission step, the theme follows the system, and a stopped server is noticed", async () => {
  const { project, page, child } = await open({});
  await project.specproof("new", "Late fees");
  expect(await page.locator("li", { hasText: "Late fees" }).locator(".badge").innerText()).toBe("specify");

  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).not.toBe(light);
  await page.getByRole("button", { name: "Theme" }).click();
  expect(await background()).toBe(light);

  child.kill();
  expect(await page.getByRole("alert").innerText()).toContain("out of date");
});

test("the page is refused without its token", async () => {
  const { page, url } = await open({ [specFile]: spec([feature(1)]) });
  for (const route of ["/", "/api/board"]) {
    expect((await page.goto(url.origin + route)).status()).toBe(403);
    expect(await page.content()).not.toContain("Durations");
  }
  await page.goto(`${url.origin}/?token=old`);
  expect(await page.locator("body").innerText()).toMatch(/^specproof ui: the token is missing or out of date/);
});

test("a draft outlives Esc and a click on an option, and an old page overwrites no answer", async () => {
  const unclear = spec([feature(1)], {
    status: "needs-clarification",
    clarificationQuestions: [question(1), question(2)],
  });
  const { project, page } = await open({ [specFile]: unclear });
  await page.getByRole("link", { name: "Durations" }).click();
  const [first, second] = [0, 1].map((at) => page.locator("form").nth(at));
  await first.getByRole("textbox").fill("but round up");
  await page.getByRole("heading", { name: "Durations" }).click();
  await page.keyboard.press("Escape");
  await page.getByRole("link", { name: "Durations" }).click();
  await first.getByRole("radio").first().check();
  await second.getByRole("textbox").fill("from the page");

  await page.route("**/api/spec?*", () => {});
  await project.specproof("answer", specId, "Q2", "from the terminal");
  await second.getByRole("button", { name: "Answer" }).click();
  expect(await second.getByRole("alert").innerText()).toContain("answered meanwhile");
  await Promise.all([page.waitForResponse("**/api/answer?*"), first.getByRole("button", { name: "Answer" }).click()]);
  expect(project.readJson(specFile).resolvedClarifications).toMatchObject([
    { answer: "from the terminal" },
    { answer: expect.stringMatching(/. — but round up$/) },
  ]);
});

const work = {
  "src/hours.js":
    'export function hours(n) {\n  if (n < 0) {\n    throw new RangeError("hours cannot be negative");\n  }\n  return n * 3600;\n}\n',
  "test/hours.test.js": testOf("hours", "feat-1/AC1 an hour has 3600 seconds", "assert.equal(hours(2), 7200)"),
};
const start = () => new ScratchProject({ ...units, [specFile]: spec([feature(1)]) }).commit();
const finishedBy = {
  async tools() {
    const project = start();
    const writes = Object.entries(work).map(([path, content]) => [
      "write",
      { path, content: content.replace("n * 3600", "n * 360") },
    ]);
    const finish = ["finish", { summary: "Convert hours to seconds" }];
    const mend = ["edit", { path: "src/hours.js", old: "360", new: "3600" }];
    const turns = [
      calling(["read", { path: "src/minutes.js" }]),
      calling(...writes, finish),
      calling(mend, finish),
      calling(finish),
    ];
    await project.specproof("run", specId, "--deep", ...(await scriptedServer({ "": turns })).flags);
    return project;
  },
  async agent() {
    const project = start().write({ "../turns.json": [{ files: work }] });
    const program = path.join(import.meta.dirname, "../kit/scripted-agent.mjs");
    await project.specproof(
      "run",
      specId,
      "--agent",
      `headless:node '${program}' '${project.path("../turns.json")}' headless`,
    );
    return project;
  },
  async fleet() {
    const project = multiples(2, { 2: [1] });
    const fleet = await setUpFleet(project);
    await fleet.startWorker();
    await fleet.run();
    return project;
  },
};

// With SCREENSHOTS set to a folder, each view is saved there.
test.for(Object.keys(finishedBy))("a run by %s fits a desktop and a phone, light and dark", async (builder) => {
  const project = await finishedBy[builder]();
  const { page, url } = await open({}, project);
  const { runId } = await project.specproof("report", "--out", "../report.html");
  const views = {
    board: [url.href, "Runs"],
    spec: [`${url.href}#spec=${specFile}`, "Runs"],
    run: [`${url.href}#run=${runId}`, "Criteria proven"],
    proof: [`${url.href}#run=${runId}&tab=proof`, "before: fails"],
    report: [pathToFileURL(project.path("../report.html")).href, /^fails$/],
  };
  for (const [name, [address, text]] of Object.entries(views)) {
    await page.goto(address);
    for (const [width, colorScheme] of [1200, 390].flatMap((width) => [
      [width, "light"],
      [width, "dark"],
    ])) {
      await page.setViewportSize({ width, height: 800 });
      await page.emulateMedia({ colorScheme });
      await page.getByText(text).first().waitFor();
      const clipped = await page
        .locator("html, .panel, .graph")
        .evaluateAll((all) => all.filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.className));
      expect(clipped, `${name} at ${width}`).toEqual([]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({
          path: `${process.env.SCREENSHOTS}/${builder}-${name}-${width}-${colorScheme}.png`,
          fullPage: true,
        });
    }
  }
});
