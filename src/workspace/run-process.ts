import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";

export interface ProcessOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  timeoutSeconds: number;
  signal?: AbortSignal;
}

export interface ProcessResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  /** Both streams as they came. Past the cap, only the start and the end. */
  output: string;
}

const keptBytesPerEnd = 32 * 1024;
const longestTimer = 2 ** 31 - 1;

/** We hold the other end of descriptor 3. However we die, it closes, and the watcher ends the group. */
const watched = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 2>&1 3<&-';

/** Runs a program in a process group of its own, which is gone when this returns. Cancelling rejects. */
export async function runProcess(argv: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, timeoutSeconds, signal } = options;
  signal?.throwIfAborted();
  const child = spawn("/bin/sh", ["-c", watched, "sh", ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore", "pipe"],
  });
  const output = new CappedOutput();
  child.stdout?.on("data", (chunk: Buffer) => output.add(chunk));
  const closed = new Promise((resolve) => child.on("close", resolve));

  const endGroup = () => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has ended already.
    }
  };
  let timedOut = false;
  const expire = () => {
    timedOut = true;
    endGroup();
  };
  const timer = setTimeout(expire, Math.min(timeoutSeconds * 1000, longestTimer));
  signal?.addEventListener("abort", endGroup);
  try {
    await once(child, "exit");
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", endGroup);
    endGroup();
  }
  // A daemon that left the group can hold the pipe open for ever.
  await Promise.race([closed, delay(1000, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();
  signal?.throwIfAborted();
  return { exitCode: child.exitCode, timedOut, output: output.text() };
}

class CappedOutput {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private total = 0;

  add(chunk: Buffer): void {
    const room = keptBytesPerEnd - this.head.length;
    if (room > 0) this.head = Buffer.concat([this.head, chunk.subarray(0, room)]);
    if (chunk.length > room) this.tail = Buffer.concat([this.tail, chunk.subarray(room)]).subarray(-keptBytesPerEnd);
    this.total += chunk.length;
  }

  text(): string {
    const dropped = this.total - this.head.length - this.tail.length;
    const gap = Buffer.from(dropped > 0 ? `\n… ${dropped} bytes left out …\n` : "");
    return Buffer.concat([this.head, gap, this.tail]).toString();
  }
}
