// Each gets an empty folder and the task's prompt. It leaves its application in `delivered`, and says whether it claims to be done.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { text } from "node:stream/consumers";
import { cli } from "../create-project.mjs";
import { inRoom } from "./room.mjs";

/** What is scored is a clean clone of the branch. */
async function specproof({ task, folder, delivered, log, url, model }) {
  // From a file, a request is the user's own. From a pipe, its dependencies would wait for approval.
  writeFileSync(`${log}.prompt`, task.prompt);
  const started = performance.now();
  const child = spawn(process.execPath, [cli, "build", "-", "--yes", "--json", "--base-url", url, "--model", model], {
    cwd: folder,
    stdio: [openSync(`${log}.prompt`), "pipe", openSync(log, "a")],
  });
  const [output, [exit]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  const seconds = (performance.now() - started) / 1000;
  const { verdict, branch } = JSON.parse(output);
  if (branch) execFileSync("git", ["clone", "--quiet", "--branch", branch, folder, delivered]);
  return { claimed: exit === 0, exit, verdict, seconds };
}

/** It has no sandbox of its own, so it works in a room, from which the hidden tests cannot be seen. */
async function mini({ task, folder, delivered, log, url, model }) {
  const env = {
    ...{ TASK: task.prompt, MODEL: `openai/${model}`, OPENAI_API_BASE: url },
    OPENAI_API_KEY: process.env.OPENAI_API_KEY ?? "none",
    ...{ MSWEA_CONFIGURED: "true", MSWEA_COST_TRACKING: "ignore_errors", LITELLM_LOCAL_MODEL_COST_MAP: "True" },
  };
  const script = 'mini -m "$MODEL" -y --exit-immediately -t "$TASK" -o .trajectory.json';
  const { exit, seconds } = await inRoom({ task, folder, log, env, hidden: [task.checkout] }, script);
  const trajectory = path.join(folder, ".trajectory.json");
  const verdict = existsSync(trajectory) ? JSON.parse(readFileSync(trajectory, "utf8")).info.exit_status : undefined;
  rmSync(trajectory, { force: true });
  cpSync(folder, delivered, { recursive: true, filter: (file) => !/\/(node_modules|\.?venv)$/.test(file) });
  return { claimed: verdict === "Submitted", exit, verdict, seconds };
}

export const contestants = { specproof, mini };
