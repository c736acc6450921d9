// A real Chromium on the HTML report and the board of one constructed run. With SCREENSHOTS set to a folder, each view is saved there.
import { pathToFileURL } from "node:url";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../../scripts/launch-chromium.mjs";
import "../kit/isolate.js";
import { codeOf, units } from "../kit/documents.js";
import { commitOnBranch, judgementOf, recordRun } from "../kit/record-run.js";
import { ScratchProject } from "../kit/scratch-project.js";
import { startBoard } from "../kit/start-board.js";

const browser = await launchChromium();
afterAll(() => browser.close());

const address = `https://shop.example.com/api/v2/${"customers_and_orders/".repeat(6)}?expand=${"line_items,".repeat(8)}`;
const longName = "test_checkout_rejects_an_expired_coupon_and_keeps_the_cart_intact";
const failures = [1, 2, 3, 4].map(
  (n) => `failure ${n}: it throws\n${"    at checkout (src/cart.js:9:3)\n".repeat(14)}`,
);

/** Six chained sprints, of which the last fails four tests. */
function recordSixSprints() {
  const project = new ScratchProject(units).commit();
  const texts = {
    1: `GET ${address} gives 200.`,
    2: "It takes \u202Ealpha and gives omega.",
    3: "It gives \u200F10 - 20, \u061C30 - 40 or \u200E50.",
  };
  const landed = [1, 2, 3, 4, 5].map((n) => ({
    judgement: judgementOf(n, { text: texts[n], test: longName }),
    commit: commitOnBranch(project, `Add part ${n}`, { [`src/part${n}.js`]: codeOf("part", n) }, n),
    usd: n === 1 ? 0.0006 : undefined,
  }));
  const evidence = failures.join("");
  const judgement = judgementOf(6, { failed: true, checks: [{ name: "gates_pass", status: "FAIL", evidence }] });
  return { project, runId: recordRun(project, [...landed, { judgement, reason: evidence }]) };
}

/** Goes through the widths, and gives each to `look`. */
async function atEachWidth(name: string, url: string, look) {
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(url);
  for (const width of [1920, 1280, 800, 390]) {
    await page.setViewportSize({ width, height: 900 });
    await look(page, `${name} at ${width}`);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${width}.png`, fullPage: true });
  }
}

/** Once scrolled to, whether all of the element shows: no box around it, and not its own, cuts any of it off. */
const showsWhole = (locator) => () =>
  locator
    .filter({ visible: true })
    .last()
    .evaluate((element) => {
      const own = element.getBoundingClientRect();
      for (let box = element.closest("svg") ?? element; box !== document.body; box = box.parentElement) {
        const frame = box.getBoundingClientRect();
        const isCapped = getComputedStyle(box).overflowY !== "visible" && box.scrollHeight > box.clientHeight + 1;
        if (own.right > frame.right + 1 || isCapped) return false;
      }
      return true;
    });

/** Where two words of one text begin, from the left. */
const placesOf = (locator, words: string[]) =>
  locator.evaluate((element, words) => {
    const text = [...element.childNodes].find(({ data }) => data?.includes(words[0]));
    return words.map((word) => {
      const range = document.createRange();
      range.setStart(text, text.data.indexOf(word));
      range.setEnd(text, text.data.indexOf(word) + 1);
      return range.getBoundingClientRect().left;
    });
  }, words);

async function expectReadsForwards(page) {
  const [first, second] = await placesOf(page.getByText("alpha and").first(), ["lpha", "pha"]);
  expect(first).toBeLessThan(second);
  const numbers = await placesOf(page.getByText("10 - 20").first(), ["10 -", "- 20", "30 -", "- 40"]);
  expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
}

test("the report shows the After column, the failed sprint, every failure and a small cost, at any width", async () => {
  const { project } = recordSixSprints();
  await project.specproof("report", "--out", "../report.html");
  await atEachWidth("report", pathToFileURL(project.path("../report.html")).href, async (page, where) => {
    const wanted = {
      after: page.locator('#proof td[data-label="After"]'),
      sprint: page.locator("#steps svg g.bad, #steps .nodes li").filter({ hasText: "Sprint 6" }),
      failure: page.locator("#concerns small", { hasText: "failure 4" }),
      cost: page.locator("#cost td", { hasText: "$0.0006" }),
    };
    for (const [name, locator] of Object.entries(wanted))
      expect.soft(await showsWhole(locator)(), `${name}, ${where}`).toBe(true);
    await expectReadsForwards(page);
  });
});

test("so does the board, where a direction control is named and reverses nothing", async () => {
  const { project, runId } = recordSixSprints();
  const { url } = await startBoard(project);
  await atEachWidth("graph", `${url}#run=${runId}`, async (page, message) => {
    await page.locator(".totals", { hasText: "$0.0006" }).waitFor();
    await expect
      .poll(showsWhole(page.getByRole("link", { name: "Sprint 6: fail" })), { message, timeout: 10_000 })
      .toBe(true);
    expect(await showsWhole(page.locator(".notice", { hasText: "failure 4" }))(), message).toBe(true);
  });
  await atEachWidth("proof", `${url}#run=${runId}&tab=proof`, async (page, where) => {
    await page.getByText("It takes <U+202E>alpha").waitFor();
    await expectReadsForwards(page);
    expect(await showsWhole(page.locator(".prose", { hasText: address }))(), where).toBe(true);
  });
});
