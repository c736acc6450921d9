import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import path from "node:path";
import { promisify } from "node:util";
import { launchChromium } from "../scripts/launch-chromium.mjs";

const rounds = 5;
const cli = path.resolve(import.meta.dirname, "../dist/bin.cjs");
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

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
  const chunk = { choices: [{ index: 0, delta: { content: "```\nwords\n```" }, finish_reason: "stop" }] };
  const server = createServer((request, response) => {
    if (request.method === "GET") return response.end('{"data":[{"id":"scripted"}]}');
    response.writeHead(200, { "content-type": "text/event-stream" });
    return response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const flags = ["--base-url", `http://127.0.0.1:${server.address().port}/v1`, "--concurrency", "4", "--json"];
  const running = promisify(execFile)(process.execPath, [cli, "run", `${count}.json`, ...flags], { cwd });
  return JSON.parse((await running.finally(() => server.close())).stdout).runId;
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
  const cwd = project.run("pwd").stdout.trim();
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
