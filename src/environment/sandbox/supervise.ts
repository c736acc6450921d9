import { spawn } from "node:child_process";
import { once } from "node:events";
import { Server } from "node:net";
import * as z from "zod/mini";
import { error, Refusal } from "../../formats/diagnostic.js";
import { longestTimer } from "../../formats/figures.js";
import { packageFile } from "../../workspace/package-file.js";
import type { Limits, ProcessResult, RunOptions, Sandbox, Started, StartOptions } from "./sandbox.js";

export const supervisorFile = packageFile("assets/environment/supervisor.cjs");

export interface Supervisor extends Pick<Sandbox, "start" | "run" | "endLeftovers" | "isOpen" | "close"> {
  /** A socket that listens inside, and whose callers we answer from outside. A string is the system's error code. */
  listen(host: string, port: number): Promise<Server | string>;
}

/** The code beside the supervisor could take it over, so what it says is checked. */
const messageSchema = z.union([
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("output"), id: z.number(), chunk: z.instanceof(Uint8Array) }),
  z.object({ type: z.literal("listening"), id: z.number(), code: z.optional(z.string()) }),
  z.object({
    type: z.literal("ended"),
    id: z.number(),
    exitCode: z.nullable(z.number()),
    peakMb: z.number(),
    note: z.optional(z.string()),
  }),
]);

type Ending = Pick<ProcessResult, "exitCode" | "peakMb"> & { note?: string };

const killed: Ending = { exitCode: null, peakMb: 0, note: "The environment has ended, and all that ran in it." };

/** Starts a sandbox's first process behind `prefix`, which is empty where nothing confines it. */
export async function supervise(prefix: string[], limits: Limits): Promise<Supervisor> {
  const settings = JSON.stringify({ limits, ownsAllProcesses: prefix.length > 0 });
  const [program = "", ...args] = [...prefix, process.execPath, supervisorFile, settings];
  // Everything inside can read these variables. Detached, it outlives a kill of our group for long enough to clear up.
  const { PATH, LD_LIBRARY_PATH } = process.env;
  const child = spawn(program, args, {
    cwd: "/",
    env: { PATH, LD_LIBRARY_PATH },
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
    serialization: "advanced",
  });
  const complaints = new CappedOutput();
  child.stderr?.on("data", (chunk: Buffer) => complaints.add(chunk));
  child.on("error", ({ message }) => complaints.add(Buffer.from(message)));

  const running = new Map<number, { output: CappedOutput; end(ending: Ending): void }>();
  const listening = new Map<number, (answer: Server | string) => void>();
  let lastId = 0;
  const send = (message: object): void => void (child.connected && child.send(message));
  const gone = Promise.race([once(child, "exit"), once(child, "close")])
    .catch(() => {})
    .then(() => {
      for (const { end } of running.values()) end(killed);
      for (const answer of listening.values()) answer("ECANCELED");
    });
  const ready = new Promise<true>((resolve) => {
    child.on("message", (raw, handle) => {
      const message = messageSchema.safeParse(raw).data;
      if (message?.type === "ready") resolve(true);
      if (message?.type === "output") running.get(message.id)?.output.add(message.chunk);
      if (message?.type === "ended") running.get(message.id)?.end(message);
      if (message?.type === "listening")
        listening.get(message.id)?.(handle instanceof Server ? handle : (message.code ?? "EIO"));
    });
  });
  if (!(await Promise.race([ready, gone]))) {
    const fix = "mend what it names; or, if you trust this code, add --no-sandbox";
    throw new Refusal(error("sandbox_failed", `the sandbox did not start: ${complaints.text().trim()}`, { fix }));
  }

  function start(script: string, options: StartOptions): Started {
    const { cwd, env, stopSignal, leavesRunning, memoryMb } = options;
    const [id, output] = [++lastId, new CappedOutput()];
    const ended = new Promise<ProcessResult>((resolve) => {
      const end = ({ exitCode, peakMb, note }: Ending): void => {
        running.delete(id);
        resolve({ exitCode, peakMb, timedOut: false, output: output.text() + (note ? `\n${note}\n` : "") });
      };
      if (child.connected) running.set(id, { output, end });
      else end(killed);
    });
    const user = prefix.length > 0 ? undefined : options.user;
    send({ type: "start", id, script, cwd, env: { ...env }, user, stopSignal, leavesRunning, memoryMb });
    return { ended, output: () => output.text(), stop: () => send({ type: "stop", id }) };
  }

  async function close(): Promise<void> {
    if (child.connected) child.disconnect();
    const impatience = setTimeout(() => child.kill("SIGKILL"), 5000);
    await gone;
    clearTimeout(impatience);
    child.stderr?.destroy();
  }

  async function run(script: string, { timeoutSeconds, signal, ...options }: RunOptions): Promise<ProcessResult> {
    signal?.throwIfAborted();
    const started = start(script, options);
    let timedOut = false;
    let lastResort: NodeJS.Timeout | undefined;
    const stop = (): void => {
      started.stop();
      // The code may have suspended the supervisor.
      lastResort ??= setTimeout(close, 10_000);
    };
    const expire = (): void => {
      timedOut = true;
      stop();
    };
    const timer = setTimeout(expire, Math.min(timeoutSeconds * 1000, longestTimer));
    signal?.addEventListener("abort", stop);
    const result = await started.ended;
    signal?.removeEventListener("abort", stop);
    clearTimeout(timer);
    clearTimeout(lastResort);
    signal?.throwIfAborted();
    return { ...result, timedOut };
  }

  function listen(host: string, port: number): Promise<Server | string> {
    const id = ++lastId;
    send({ type: "listen", id, host, port });
    return new Promise((resolve) => listening.set(id, resolve));
  }

  async function endLeftovers(): Promise<void> {
    send({ type: "endLeftovers" });
    // Messages are handled in order, so they are gone once a later command has come and gone.
    await start(":", { cwd: "/", env: {} }).ended;
  }

  return { start, run, listen, close, endLeftovers, isOpen: () => child.connected };
}

const keptBytesPerEnd = 32 * 1024;

class CappedOutput {
  private head = Buffer.alloc(0);
  private tail = Buffer.alloc(0);
  private total = 0;

  add(chunk: Uint8Array): void {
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
