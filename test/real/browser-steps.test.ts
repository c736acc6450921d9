// What a builder did, as the board and the report show it in a real Chromium. The model's replies are scripted.
import { cpSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { launchChromium } from "../../scripts/launch-chromium.mjs";
import "../kit/isolate.js";
import { codeOf, feature, plan, spec, specFile, specId, step, testOf, units } from "../kit/documents.js";
import { ScratchProject } from "../kit/scratch-project.js";
import { calling, scriptedServer } from "../kit/scripted-server.js";
import { startBoard } from "../kit/start-board.js";

const browser = await launchChromium();
afterAll(() => browser.close());

async function open(project, place = "") {
  const { url } = await startBoard(project);
  const page = await browser.newPage({ viewport: { width: 1400, height: 1000 } });
  page.setDefaultTimeout(60_000);
  onTestFinished(() => page.close());
  await page.goto(`${url.href}#${place}`);
  return page;
}

/** With SCREENSHOTS set to a folder, the view is saved there. */
const save = (page, name) =>
  process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });

const stepOf = (sprint) => `task=sprint-${specId}-${sprint}&step=1`;
const run = (command) => ["run", { command }];
const write = (path, content) => ["write", { path, content }];
const finish = ["finish", { summary: "Convert hours to seconds" }];
const notes = Array.from({ length: 40 }, (_, index) => `note ${index + 1}\n`).join("");

/** Hours lands at its second finish, days is given up with work that was never judged, and weeks needs days. */
async function runThreeSprints() {
  const features = [feature(1), feature(2, { dependencies: ["feat-1"] }), feature(3, { dependencies: ["feat-2"] })];
  const old = { "notes.txt": notes, "old.txt": "stale\n", "before.txt": "It only moves.\n" };
  const project = new ScratchProject({ ...units, ...old, [specFile]: spec(features) }).commit();
  const turns = [
    "Let me think.",
    calling(
      write("src/hours.js", codeOf("hours", "n * 360")),
      write("test/hours.test.js", testOf("hours", "feat-1/AC1 doubles", "assert.equal(hours(2), 7200)")),
      ["delete", { path: "old.txt" }],
      run("mv before.txt after.txt && sed -i '2d; s/note 30/note thirty/' notes.txt"),
    ),
    calling(run("echo no such table >&2; exit 3")),
    calling(finish),
    calling(["edit", { path: "src/hours.js", old: "360", new: "3600" }], finish),
    calling(
      write("src/days.js", codeOf("days", "n")),
      run("rm after.txt; printf 'a\\0b' > logo.bin; seq 200000 > 'rows \"1\".csv'"),
      ["give_up", { reason: "A day has no fixed length." }],
    ),
  ];
  const { flags } = await scriptedServer({ "": turns });
  const { stdout, stderr } = await project.shell("run", specId, "--builder", "tools", ...flags);
  const { runId } = await project.specproof("report", "--out", "../report.html");
  return { project, runId, terminal: stdout + stderr, report: pathToFileURL(project.path("../report.html")).href };
}

let shared: ReturnType<typeof runThreeSprints> | undefined;
async function openFinished(place) {
  shared ??= runThreeSprints();
  const ran = await shared;
  return { ...ran, page: await open(ran.project, `run=${ran.runId}&${place}`) };
}

async function listFiles(page, last) {
  await page.locator(".file code").getByText(last, { exact: true }).waitFor();
  return (await page.locator("p.file, .file > summary").allInnerTexts()).map((text) => text.trim());
}

test("the changes name each file, whatever changed it, in a sprint that landed and in one that did not", async () => {
  const { page, report } = await openFinished("tab=changes");
  await listFiles(page, "src/hours.js");
  const files = [
    "after.txt renamed from before.txt",
    "notes.txt +1 −2",
    "old.txt deleted, +0 −1",
    "src/hours.js new, +3 −0",
    "test/hours.test.js new, +7 −0",
    "after.txt deleted, +0 −1",
    "logo.bin new, binary (3 bytes)",
    'rows "1".csv new, too large to show (1,288,895 bytes)',
    "src/days.js new, +3 −0",
  ];
  expect(await listFiles(page, "src/days.js")).toEqual(files);
  await save(page, "changes");
  await page.goto(report);
  for (const file of files) expect(await page.locator("#changes").innerText()).toContain(file);
});

test("a diff's lines are numbered as in the changed file, on the board and in the report", async () => {
  const { page, report } = await openFinished(stepOf(1));
  async function expectNumbers() {
    const line = page.locator(".added", { hasText: "note thirty" });
    expect(await line.evaluate((span) => getComputedStyle(span, "::before").content)).toBe('"29"');
    expect(await page.locator(".removed", { hasText: "note 30" }).getAttribute("data-line")).toBeNull();
  }
  await expectNumbers();
  await page.goto(report);
  await expectNumbers();
  await save(page, "report");
});

test("turns are called turns, and only those in which something went wrong are marked", async () => {
  const { page, report } = await openFinished(stepOf(1));
  const turns = page.locator(".attempt > summary");
  await turns.first().waitFor();
  expect(await turns.locator("b").allInnerTexts()).toEqual([1, 2, 3, 4, 5].map((number) => `Turn ${number}`));
  expect(await turns.locator(".badge").allInnerTexts()).toEqual(["exit code 3", "sent back"]);
  expect(await turns.locator(".badge.bad").count()).toBe(2);
  expect(await page.locator("main").innerText()).not.toMatch(/attempt|×/i);
  expect(await page.locator(".node", { hasText: "5 turns" }).locator(".tries").count()).toBe(0);
  await page.goto(report);
  expect(await page.locator("body").textContent()).not.toMatch(/\d attempt/);
  expect(await page.locator("#conversation li:has(.bad)", { hasText: "(exit code 3)" }).count()).toBe(1);
});

test("a failing command is on the timeline, and leads to its output", async () => {
  const { page, terminal } = await openFinished("tab=timeline");
  await page.locator(".lanes > .failing").click();
  expect(await page.locator(".lanes > .commanding").count()).toBe(2);
  await page.getByRole("complementary").getByText("Exit code 3. no such table").waitFor();
  expect(terminal).toContain("exit 3 (exit code 3)");
  await save(page, "timeline");
});

test("sprints go by their titles, and a finish that was sent back says why in a person's words", async () => {
  const { page, terminal, report } = await openFinished(`${stepOf(1)}&turn=4`);
  expect(await page.locator(".call .notice").innerText()).toMatch(/^gates_pass: .*feat-1\/AC1 doubles/s);
  await save(page, "sent-back");
  const board = await page.locator("body").innerText();
  await page.goto(report);
  for (const text of [board, terminal, await page.locator("body").innerText()]) {
    expect(text).toContain('it needs "Convert days", which did not land');
    expect(text).not.toMatch(/sprint-spec|call finish/);
  }
  expect(await page.locator("#concerns").innerText()).toContain("BLOCKED Convert days: the builder gave up");
  expect(terminal).toContain('the builder gave up on "Convert days"');
});

test("an older journal shows its failing command, and its edits once the copy is gone", async () => {
  const { project, runId, page } = await openFinished("");
  const older = `${runId}-old`;
  const [from, to] = [runId, older].map((id) => project.path(`.rstack/runs/${id}`));
  cpSync(from, to, { recursive: true });
  onTestFinished(() => void project.write({ [to]: null }));
  project.write({ [`${to}/journal.jsonl`]: project.read(`${to}/journal.jsonl`).replace(/,"exitCode":\d+/g, "") });
  await page.goto(`${page.url().split("#")[0]}#run=${older}&tab=timeline&${stepOf(2)}`);
  await page.getByText("only its edits are on record").waitFor();
  expect(await listFiles(page, "src/days.js")).toEqual(["src/days.js new, +3 −0"]);
  expect(await page.locator(".lanes > .failing").getAttribute("title")).toContain("(exit code 3)");
});

test("the turn that is being read stays open as others arrive, and the changes follow the work", async () => {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]) }).commit();
  const waiting = [];
  const server = await scriptedServer({
    "": [calling(["read", { path: "src/minutes.js" }]), (response) => waiting.push(response)],
  });
  project.start("run", specId, "--builder", "tools", ...server.flags);
  await vi.waitUntil(() => waiting[0], 60_000);
  const page = await open(
    project,
    `run=${(await project.specproof("status")).runs[0].runId}&tab=timeline&${stepOf(1)}`,
  );
  await page.locator(".call").getByText("read src/minutes.js").click();
  await page.locator(".attempt", { hasText: "Turn 2" }).getByText("Prompt").click();

  calling(["delete", { path: "src/minutes.js" }])(waiting[0]);
  await vi.waitUntil(() => waiting[1], 60_000);
  calling(run("sleep 600"))(waiting[1]);
  await page.locator(".lanes > .waiting", { hasText: "A command" }).waitFor();
  await page.getByText("run sleep 600").waitFor();
  expect(await listFiles(page, "src/minutes.js")).toEqual(["src/minutes.js deleted, +0 −3"]);
  for (const [index, turn] of (await page.locator(".attempt").all()).entries())
    expect(await turn.getByText("return n * 60").count()).toBe(index < 2 ? 1 : 0);
  await save(page, "live");
});

test("an agent's changes are seen while it is still at work", async () => {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]) }).commit();
  project.write({ "../turns.json": [{ shell: "mv src/minutes.js src/time.js", hang: true }] });
  const program = path.join(import.meta.dirname, "../kit/scripted-agent.mjs");
  const running = project.start(
    "run",
    specId,
    "--agent",
    `headless:node '${program}' '${project.path("../turns.json")}'`,
  );
  onTestFinished(async () => void (await running.kill("SIGINT")));
  await vi.waitUntil(() => project.exists("../turns.json.log"), 60_000);
  const page = await open(project, `run=${(await project.specproof("status")).runs[0].runId}&${stepOf(1)}`);
  expect(await listFiles(page, "src/time.js")).toEqual(["src/time.js renamed from src/minutes.js"]);
});

test("a refused reply is told as a fault, without the order that the model got", async () => {
  const project = new ScratchProject({ "plan.json": plan([step(1, { file_output: "a.txt", max_retries: 0 })]) });
  const { stderr } = await project.shell("run", "plan.json", ...(await scriptedServer({ "": "```\ncut" })).flags);
  const { runId, text } = await project.specproof("report");
  const page = await open(project, `run=${runId}&task=plan_units&step=1`);
  await page.locator(".attempt .notice").waitFor();
  await save(page, "refused");
  for (const seen of [await page.locator("body").innerText(), stderr, text]) {
    expect(seen).toContain("The reply ends inside a code block.");
    expect(seen).not.toMatch(/Your reply|so send/);
  }
});
