import { readFileSync } from "node:fs";
import path from "node:path";
import { type StructuredPatchHunk, structuredPatch } from "diff";
import * as z from "zod";
import type { Verdict } from "../formats/verdict.js";
import { BlobStore } from "../journal/blob-store.js";
import { eventSchema, type RecordedJudgement, type Write } from "../journal/events.js";
import { journalFile } from "../journal/read-journal.js";
import type { ToolAnswer } from "../journal/run-state.js";
import { troubleOf } from "../journal/tell-person.js";

/** One judging of a task. Its span also covers the copy, the base's tests and the runs on the old code. */
export interface GateRunView {
  task: string;
  startedAt: string;
  endedAt: string;
  verdict: Verdict;
  gates: RecordedJudgement["gates"];
}

/** A command that a builder ran. */
export interface CommandView {
  task: string;
  startedAt: string;
  endedAt: string;
  headline: string;
  trouble?: string;
}

interface History {
  gateRuns: GateRunView[];
  commands: CommandView[];
  /** By task: when the journal last heard of it, which is when whatever it is doing now began. */
  activeAt: Map<string, string>;
  /** By task: its last judged change. It `isLatest` until something may have changed its files. */
  judged: Map<string, { start: string; tree: string; isLatest: boolean }>;
  /** Every write, also those that were rolled back since. */
  writes: { task: string; step: number; write: Write }[];
}

const stampSchema = z.object({
  at: z.string(),
  type: z.string(),
  task: z.string().optional(),
});
const readWhole = new Set(["task_started", "builder_chosen", "task_judged", "write_announced", "tool_answered"]);

/** What a run's state forgets as it moves on. Call it on a journal that `readRun` has accepted. */
export function readHistory(root: string, runId: string): History {
  const history: History = { gateRuns: [], commands: [], activeAt: new Map(), judged: new Map(), writes: [] };
  const { activeAt, judged } = history;
  const blobs = new BlobStore(root, runId);
  const [starts, builders] = [new Map<string, string | undefined>(), new Map<string, string>()];
  for (const line of readFileSync(path.join(root, journalFile(runId)), "utf8")
    .split("\n")
    .slice(0, -1)) {
    const data: unknown = JSON.parse(line);
    const { at, type, task } = stampSchema.parse(data);
    if (type === "run_resumed") for (const id of activeAt.keys()) activeAt.set(id, at);
    if (task === undefined) continue;
    const span = { task, startedAt: activeAt.get(task) ?? at, endedAt: at };
    activeAt.set(task, at);
    const event = readWhole.has(type) ? eventSchema.parse(data) : undefined;
    if (event?.type === "task_started") starts.set(task, event.start);
    if (event?.type === "builder_chosen") builders.set(task, event.builder);
    if (event?.type === "write_announced") history.writes.push(event);
    const tool = event?.type === "tool_answered" && event.outcome === "ok" ? event.call.name : undefined;
    if (event?.type === "tool_answered" && tool === "run")
      history.commands.push({ ...span, headline: event.headline, trouble: troubleOf(withExitCode(blobs, event)) });
    if (event?.type === "task_judged") {
      const { verdict, gates, tree } = event.judgement;
      const start = starts.get(task);
      history.gateRuns.push({ ...span, verdict, gates });
      if (start && tree) judged.set(task, { start, tree, isLatest: true });
    }
    const last = judged.get(task);
    const isAgentAtWork = type === "attempt_started" && builders.get(task) === "agent";
    const mayEdit = isAgentAtWork || type === "task_started" || type === "write_announced";
    if (last && (mayEdit || tool === "run" || tool === "delete")) last.isLatest = false;
  }
  return history;
}

/** Older journals tell how a command ended only in its result. */
export function withExitCode(blobs: BlobStore, answer: ToolAnswer): ToolAnswer {
  if (answer.call.name !== "run" || answer.outcome !== "ok" || answer.exitCode !== undefined) return answer;
  const code = /^Exit code (\d+)\./.exec(blobs.text(answer.result))?.[1];
  return { ...answer, exitCode: code === undefined ? null : Number(code) };
}

/** Finding the shortest diff is quadratic in its length. Past this, the file is shown as replaced. */
const maxEditLength = 1000;

/** The hunks of a unified diff for one write, with no file header. */
export function diffBlobs(blobs: BlobStore, { before, after }: Pick<Write, "before" | "after">): string {
  const [old, now] = [before ? blobs.text(before.blob) : "", blobs.text(after)];
  const hunks = structuredPatch("", "", old, now, "", "", { context: 3, maxEditLength })?.hunks ?? [replace(old, now)];
  const range = (start: number, lines: number): string => `${lines === 0 ? start - 1 : start},${lines}`;
  return hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`,
      ...lines,
    ])
    .join("\n");
}

function replace(old: string, now: string): StructuredPatchHunk {
  const marked = (mark: string, text: string): string[] =>
    text === ""
      ? []
      : text
          .replace(/\n$/, "")
          .split("\n")
          .map((line) => mark + line);
  const [removed, added] = [marked("-", old), marked("+", now)];
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines: [...removed, ...added] };
}
