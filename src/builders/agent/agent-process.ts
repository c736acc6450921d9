import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import path from "node:path";
import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";
import type { Errand } from "./read-agent-command.js";

/** The prompt goes to stdin, unless an argument is `{prompt}` or `{promptFile}`. Stdout is the final message. */
export function runHeadless(turn: AgentTurn): Promise<TurnEnd> {
  return withScratchFolder((scratch) => {
    const file = path.join(scratch, "prompt.md");
    writeFileSync(file, turn.prompt);
    const slots = new Map([
      ["{prompt}", turn.prompt],
      ["{promptFile}", file],
    ]);
    const argv = turn.argv.map((word) => slots.get(word) ?? word);
    return withAgentProcess({ ...turn, argv }, async ({ stdin, stdout, ended }) => {
      let text = "";
      stdout.setEncoding("utf8").on("data", (chunk: string) => {
        text += chunk;
        if (text.length > 2 * keptCharacters) text = text.slice(-keptCharacters);
      });
      stdin.end(turn.argv.some((word) => slots.has(word)) ? "" : turn.prompt);
      const { exitCode, stderr } = await ended;
      if (exitCode === 0) return { text };
      const how = exitCode === null ? "it was killed" : `exit code ${exitCode}`;
      return { text, crash: [how, stderr, text.slice(-2000).trim()].filter(Boolean).join("\n") };
    });
  });
}

interface AgentProcess {
  stdin: Writable;
  stdout: Readable;
  /** Once it has exited and its output is read. The code is null when a signal ended it. */
  ended: Promise<{ exitCode: number | null; stderr: string }>;
}

/** Agents start their tools in groups of their own, and end those only if they are asked to go. */
const graceSeconds = 2;

/** We hold the other end of descriptor 3. If we are killed, it closes, and the watcher ends the group. */
const watcher = `(trap '' TERM; read _ <&3; kill -TERM 0; sleep ${graceSeconds}; kill -KILL 0) >/dev/null 2>&1 &`;

/** Keys given for our own servers, and what would point the agent's git at the user's repository. */
const withheld = /^(SPECPROOF_\w*API_KEY|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX))$/;

/** Lends an agent's process, in a group of its own. The group is gone when this returns, or soon after the signal. */
export async function withAgentProcess<T>(
  { argv, folder, signal }: Pick<AgentTurn, "argv" | "folder" | "signal">,
  use: (agent: AgentProcess) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const child = spawn("/bin/sh", ["-c", `${watcher} exec "$@" 3<&-`, "sh", ...argv], {
    cwd: folder,
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !withheld.test(name))),
    detached: true,
    stdio: ["pipe", "pipe", "pipe", "pipe"],
  });
  await once(child, "spawn");
  const { stdin, stdout } = child;
  // An agent need not read its input.
  stdin.on("error", () => {});
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    stderr = (stderr + chunk).slice(-2000);
  });

  const within = (seconds: number, event: Promise<unknown>): Promise<unknown> =>
    Promise.race([event, delay(seconds * 1000, undefined, { ref: false })]);
  const send = (name: NodeJS.Signals): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, name);
    } catch {
      // It has ended already.
    }
  };
  const exited = once(child, "exit");
  const closed = new Promise((resolve) => child.on("close", resolve));
  const ended = exited.then(async () => {
    send("SIGKILL");
    // A daemon that left the group can hold a pipe open for ever.
    await within(1, closed);
    for (const stream of child.stdio) stream?.destroy();
    return { exitCode: child.exitCode, stderr: stderr.trim() };
  });
  async function end(): Promise<void> {
    if (child.exitCode === null && child.signalCode === null) {
      send("SIGTERM");
      await within(graceSeconds, exited);
      send("SIGKILL");
    }
    await ended;
  }

  signal.addEventListener("abort", end);
  try {
    signal.throwIfAborted();
    return await use({ stdin, stdout, ended });
  } finally {
    signal.removeEventListener("abort", end);
    await end();
  }
}

/** One prompt to a fresh process of an agent. */
export interface AgentTurn {
  argv: string[];
  errand: Errand;
  folder: string;
  prompt: string;
  signal: AbortSignal;
}

export interface TurnEnd {
  /** Its final message. */
  text: string;
  /** Why it stopped short, such as a limit of its own. */
  cutShort?: string;
  /** What it said as it failed: a wrong flag, no login, a spent quota. */
  crash?: string;
}

/** Of an agent's output, only the end is kept. */
export const keptCharacters = 1_000_000;
