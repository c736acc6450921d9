import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { serve } from "./kit/serve.js";

const exec = promisify(execFile);
const script = path.resolve(import.meta.dirname, "../scripts/demo/demo.mjs");

async function demo(args: string[]) {
  // Were the embedded runtime installed, it would find no model on this hub.
  const hub = await serve((_request, response) => response.writeHead(404).end());
  const env = { ...process.env, TMPDIR: process.env.TEST_SCRATCH, HF_ENDPOINT: hub.endpoint };
  const { stdout } = await exec(process.execPath, [script, ...args], { env });
  return { stdout, folder: /^The project is in (.+)$/m.exec(stdout)[1], hub };
}

test("the replay says that it is scripted, repairs a wrong attempt and lands three proven commits", async () => {
  const { stdout, folder, hub } = await demo(["--replay"]);
  expect(stdout).toContain("SCRIPTED");
  expect(hub.requests).toEqual([]);
  expect((await exec("git", ["rev-list", "--count", "main"], { cwd: folder })).stdout).toBe("4\n");

  const runs = path.join(folder, ".rstack/runs");
  const runId = readdirSync(runs).find((name) => !name.startsWith("."));
  const lines = readFileSync(path.join(runs, runId, "journal.jsonl"), "utf8")
    .trimEnd()
    .split("\n");
  const entries = lines.map((line) => JSON.parse(line));
  const repairs = entries.filter(({ type }) => type === "repair_started");
  expect(repairs.map(({ steps }) => steps[0].reason)).toEqual([expect.stringContaining("feat-1/AC2")]);
  expect(entries.at(-1)).toMatchObject({ type: "run_ended", verdict: "PASS" });
});

test("with no model to be had, the demo says so and replays", async () => {
  const { stdout } = await demo([]);
  expect(stdout).toMatch(/No model could be used.*\n.*SCRIPTED/);
  expect(stdout).toContain("Applied 3 commits");
});

test("a model that was chosen with a flag is never replaced by the script", async () => {
  const failure = await demo(["--model", "missing.gguf"]).catch((thrown) => thrown);
  expect(failure.code).toBe(2);
  expect(failure.stdout).not.toContain("SCRIPTED");
});
