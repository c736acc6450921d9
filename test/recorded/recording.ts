import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { ScratchProject } from "../kit/scratch-project.js";

/** What a real model said in one run of the example's first feature. */
export interface Recording {
  version: 1;
  model: string;
  verdict: string;
  /** In order. A reply with no `file` is the planner's outline. */
  replies: { file?: string; text: string; problem?: string }[];
}

const folder = import.meta.dirname;

export function recordingOf(project: ScratchProject, runId: string, verdict: string): Recording {
  const read = (file: string) => project.read(`.rstack/runs/${runId}/${file}`);
  const entries = read("journal.jsonl").trimEnd().split("\n").map((line) => JSON.parse(line));
  const steps = entries.findLast(({ type }) => type === "task_planned")?.steps ?? [];
  const attempts = entries.filter(({ type }) => type === "attempt_ended");
  return {
    version: 1,
    model: [...new Set(attempts.map(({ model }) => path.basename(model)))].join(" and "),
    verdict,
    replies: attempts.map(({ step, reply, problem }) => ({
      file: steps.find(({ id }) => id === step)?.file,
      text: read(`blobs/${reply}`),
      problem,
    })),
  };
}

export function saveRecording(recording: Recording) {
  const name = `${recording.model.replace(/\.gguf$/, "")}-${recording.verdict}`.toLowerCase().replace(/[^\w.]+/g, "-");
  const file = path.join(folder, `${name}.json`);
  writeFileSync(file, `${JSON.stringify(recording, null, 2)}\n`);
  return file;
}

export function readRecordings(): Recording[] {
  return readdirSync(folder)
    .filter((file) => file.endsWith(".json"))
    .map((file) => JSON.parse(readFileSync(path.join(folder, file), "utf8")));
}
