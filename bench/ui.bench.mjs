import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { promisify } from "node:util";
import { launchChromium } from "../scripts/launch-chromium.mjs";
import { cli } from "./create-project.mjs";
import { median } from "./median.mjs";
import { serveScript } from "./serve-script.mjs";

const rounds = 5;

/** Runs a plan of layers of 20 steps, each needing two of the layer before, on a server that always says the same. */
async function runPlan(project, cwd, count) {
  const steps = Array.from({ length: count }, (_, index) => ({
    id: index + 1,
    type: "code_generation",
    description: `Part ${index + 1}`,
    prompt: "Write the part.",
    file_output: `parts-${count}/${index + 1}.txt`,
    depends_on: [index - 19, index - 20].filter((id) => id > 0),
  }));
  project.write({ [`${count}.json`]: { id: `plan_${count}`, context: { objective: "Many parts" }, steps } });
  const { flags, close } = await serveScript({ reply: () => "words\n" });
  const args = [cli, "run", `${count}.json`, ...flags, "--concurrency", "4", "--json"];
  return JSON.parse((await promisify(execFile)(process.execPath, args, { cwd }).finally(close)).stdout).runId;
}

/** Milliseconds, by the page's own clock, from navigation until the frame after the one that holds every step. */
async function timeGraph(browser, url, count) {
  const page = await browser.newPage();
  await page.addInitScript((wanted) => {
    window.drawn = new Promise((resolve) => {
      const look = () =>
        requestAnimationFrame(
          document.querySelectorAll(".node").length < wanted ? look : () => resolve(performance.now()),
        );
      look();
    });
  }, count);
  await page.goto(url);
  return page.evaluate("window.drawn").finally(() => page.close());
}

export async function measure(project) {
  const cwd = project.root;
  const runIds = { 100: await runPlan(project, cwd, 100), 1000: await runPlan(project, cwd, 1000) };
  const browser = await launchChromium();
  const board = spawn(process.execPath, [cli, "ui"], { cwd });
  const times = { 100: [], 1000: [] };
  try {
    const [url] = String(await once(board.stdout, "data")).split("\n");
    for (let round = 0; round < rounds; round++) {
      for (const count of [100, 1000])
        times[count].push(await timeGraph(browser, `${url}#run=${runIds[count]}`, count));
    }
  } finally {
    board.kill();
    await browser.close();
  }
  const [few, many] = [median(times[100]), median(times[1000])];
  const detail = `${many.toFixed(0)} ms against ${few.toFixed(0)} ms`;
  return [{ label: "opening a run of 1,000 steps, against one of 100", ratio: many / few, atMost: 5, detail }];
}
