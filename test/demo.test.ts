import { execFile, spawn } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "./kit/serve.js";

const exec = promisify(execFile);
const script = path.resolve(import.meta.dirname, "../scripts/demo/demo.mjs");

async function withNoModel() {
  // Were the embedded runtime installed, it would find no model on this hub.
  const hub = await serve((_request, response) => response.writeHead(404).end());
  const env = { ...process.env, TMPDIR: process.env.TEST_SCRATCH, HF_ENDPOINT: hub.endpoint };
  return { hub, env };
}

async function demo(args: string[]) {
  const { env } = await withNoModel();
  const { stdout } = await exec(process.execPath, [script, ...args], { env });
  return { stdout, folder: /^The project is in (.+)$/m.exec(stdout)[1] };
}

test("with no model to be had, the demo says so, replays a repair and lands three proven commits", async () => {
  const { stdout, folder } = await demo([]);
  expect(stdout).toMatch(/No model could be used.*\n.*SCRIPTED/);
  expect(stdout).toContain("Applied 3 commits");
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

test("--replay says that it is scripted, and looks for no model", async () => {
  const { hub, env } = await withNoModel();
  const child = spawn(process.execPath, [script, "--replay"], { env, detached: true });
  onTestFinished(() => void process.kill(-child.pid, "SIGKILL"));
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (printed += chunk));
  await vi.waitFor(() => expect(printed).toMatch(/SCRIPTED.*asking scripted/s), 100_000);
  expect([printed.includes("No model could be used"), hub.requests]).toEqual([false, []]);
});

test("a model that was chosen with a flag is never replaced by the script", async () => {
  const failure = await demo(["--model", "missing.gguf"]).catch((thrown) => thrown);
  expect(failure.code).toBe(2);
  expect(failure.stdout).not.toContain("SCRIPTED");
});
