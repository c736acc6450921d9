import { isDeepStrictEqual } from "node:util";
import { plainLine } from "../formats/plain-text.js";
import { lines, type McpReply, replyToThrown } from "./reply.js";

export interface Work {
  /** Calls with the same key are about the same job. */
  key: string;
  title: string;
  /** The arguments that steer the job without making it another one. */
  steering?: unknown;
  /** Resolves to a teller, not a reply, because a result can go stale before it is collected. */
  perform(watch: Watch): Promise<Teller>;
}

interface Watch {
  signal: AbortSignal;
  /** Shown while the job runs, until the next one. */
  onProgress(message: string): void;
  /** The same, and kept in the server's log. */
  onNotice(message: string): void;
}

type Teller = () => McpReply | Promise<McpReply>;

interface Job extends Work {
  startedAt: number;
  stopping: AbortController;
  ended: Promise<void>;
  notice?: string;
  tell?: Teller;
}

/** Work that may outlast the call that began it. A job is kept until its result has been told. */
export class Jobs {
  private readonly jobs = new Map<string, Job>();

  constructor(
    private readonly waitSeconds: number,
    private readonly closing: AbortSignal,
  ) {}

  /** Starts or joins a job, and tells its result if that comes in time. `call` ends the wait, never the job. */
  async attend(work: Work, call: AbortSignal): Promise<McpReply> {
    const known = this.jobs.get(work.key);
    const steeredAnew = work.steering !== undefined && !isDeepStrictEqual(known?.steering, work.steering);
    const job = known === undefined || (known.tell && steeredAnew) ? this.start(work) : known;
    const note = lines(
      job.tell && "This ended in the background, before this call.",
      job === known && steeredAnew && "This was already running, and keeps the arguments that it began with.",
    );
    await waitForAny([job], this.waitSeconds, call);
    const reply = await this.collect(job, call);
    return { ...reply, text: lines(note, reply.text) };
  }

  async stop(key: string, call: AbortSignal): Promise<McpReply> {
    const job = this.jobs.get(key);
    if (job === undefined) return { text: "This server is not running that." };
    job.stopping.abort();
    await waitForAny([job], this.waitSeconds, call);
    return this.collect(job, call);
  }

  /** A word on each job, once one has ended or `seconds` have passed. */
  async report(seconds: number, call: AbortSignal): Promise<{ text: string; anyEnded: boolean }> {
    const jobs = [...this.jobs.values()];
    if (jobs.length > 0) await waitForAny(jobs, Math.min(seconds, this.waitSeconds), call);
    const anyEnded = jobs.some((job) => job.tell);
    const told = jobs.map(async (job) =>
      lines(job.tell && `${job.title} ended:`, (await this.collect(job, call)).text),
    );
    return { text: (await Promise.all(told)).join("\n\n"), anyEnded };
  }

  async allEnded(): Promise<void> {
    await Promise.all([...this.jobs.values()].map(({ ended }) => ended));
  }

  private start(work: Work): Job {
    const stopping = new AbortController();
    const signal = AbortSignal.any([this.closing, stopping.signal]);
    const job: Job = { ...work, startedAt: Date.now(), stopping, ended: Promise.resolve() };
    const onProgress = (message: string): void => {
      job.notice = plainLine(message, 160);
    };
    const onNotice = (message: string): void => {
      onProgress(message);
      console.error(plainLine(`${work.title}: ${message}`));
    };
    job.ended = work.perform({ signal, onProgress, onNotice }).then(
      (tell) => {
        job.tell = tell;
      },
      (thrown: unknown) => {
        job.tell = () => (signal.aborted ? { text: "STOPPED before it had ended." } : replyToThrown(thrown));
      },
    );
    this.jobs.set(work.key, job);
    return job;
  }

  private async collect(job: Job, call: AbortSignal): Promise<McpReply> {
    if (job.tell === undefined) {
      const seconds = Math.round((Date.now() - job.startedAt) / 1000);
      const state = `RUNNING in the background for ${seconds} s: ${job.title}${job.notice ? ` (${job.notice})` : ""}`;
      return { text: lines(state, `Next: call status with wait: ${this.waitSeconds}`) };
    }
    // The reply to a cancelled call reaches no one.
    if (!call.aborted && this.jobs.get(job.key) === job) this.jobs.delete(job.key);
    return job.tell();
  }
}

function waitForAny(jobs: Job[], seconds: number, call: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(finish, seconds * 1000);
    function finish(): void {
      clearTimeout(timer);
      resolve();
    }
    call.addEventListener("abort", finish, { once: true });
    for (const { ended } of jobs) void ended.then(finish);
  });
}
