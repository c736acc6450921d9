import { readFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import type { Verdict } from "../formats/verdict.js";
import { eventSchema, type RecordedJudgement, type Write } from "../journal/events.js";
import { journalFile } from "../journal/read-journal.js";

/** One judging of a task. Its span also covers the copy, the base's tests and the runs on the old code. */
export interface GateRunView {
  task: string;
  startedAt: string;
  endedAt: string;
  verdict: Verdict;
  gates: RecordedJudgement["gates"];
}

export interface History {
  gateRuns: GateRunView[];
  /** Every write, also those that were rolled back since. */
  writes: { task: string; step: number; write: Write }[];
}

const stampSchema = z.object({ at: z.string(), type: z.string(), task: z.string().optional() });

/** What a run's state forgets as it moves on. Call it on a journal that `readRun` has accepted. */
export function readHistory(root: string, runId: string): History {
  const history: History = { gateRuns: [], writes: [] };
  const lastActive = new Map<string, string>();
  for (const line of readFileSync(path.join(root, journalFile(runId)), "utf8")
    .split("\n")
    .slice(0, -1)) {
    const data: unknown = JSON.parse(line);
    const { at, type, task } = stampSchema.parse(data);
    if (type === "run_resumed") for (const id of lastActive.keys()) lastActive.set(id, at);
    if (task === undefined) continue;
    const event = type === "task_judged" || type === "write_announced" ? eventSchema.parse(data) : undefined;
    if (event?.type === "write_announced") history.writes.push(event);
    if (event?.type === "task_judged") {
      const { verdict, gates } = event.judgement;
      history.gateRuns.push({ task, startedAt: lastActive.get(task) ?? at, endedAt: at, verdict, gates });
    }
    lastActive.set(task, at);
  }
  return history;
}
