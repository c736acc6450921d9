import { afterAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/launch-chromium.mjs";
import { units } from "../kit/documents.js";
import { ScratchProject } from "../kit/scratch-project.js";
import { startBoard } from "../kit/start-board.js";

let browser: ReturnType<typeof launchChromium> | undefined;
afterAll(async () => (await browser)?.close());

/** A project's board, served by the built `ui` command, in the one Chromium of the test file. */
export async function open(files, project = new ScratchProject({ ...units, ...files }).commit(), flags = []) {
  browser ??= launchChromium();
  const { url, child } = await startBoard(project, ...flags);
  const page = await (await browser).newPage({ colorScheme: "light" });
  const complaints = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (thrown) => complaints.push(thrown.message));
  page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
  page.on("request", (request) => new URL(request.url()).origin === url.origin || complaints.push(request.url()));
  onTestFinished(() => page.close());
  await page.goto(url.href);
  async function expectOnlyText() {
    expect(await page.locator("body img, body script").count()).toBe(0);
    expect(await page.evaluate("window.ran")).toBeUndefined();
    expect(complaints).toEqual([]);
  }
  return { project, page, url, child, expectOnlyText };
}
