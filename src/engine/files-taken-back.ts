import { type Check, verdictOf } from "../formats/verdict.js";
import type { TaskState } from "../journal/run-state.js";
import type { Judgement } from "../proof/judgement.js";
import { readBytes } from "../workspace/read-text.js";
import { versionOf } from "./write-output.js";

/** The files that completed steps changed, and that someone has since put back as they were before the plan. */
export function filesTakenBack(root: string, { writes, steps }: TaskState): string[] {
  const original = new Map(writes.toReversed().map(({ file, before }) => [file, before?.blob ?? ""]));
  const latest = new Map(writes.map(({ file, after }) => [file, after]));
  const completed = new Set([...steps.values()].flatMap(({ status, file }) => (status === "completed" && file) || []));
  return [...completed].filter(
    (file) => original.get(file) !== latest.get(file) && versionOf(readBytes(root, file)) === original.get(file),
  );
}

/** Gates may pass without the plan's work, which is then no reason to call it done. */
export function withLostFiles(judgement: Judgement, files: readonly string[]): Judgement {
  if (files.length === 0) return judgement;
  const evidence = `what the plan wrote is gone from ${files.join(", ")}; --again writes it afresh`;
  const checks: Check[] = [...judgement.checks, { name: "outputs_present", status: "WARN", evidence }];
  return { ...judgement, checks, verdict: verdictOf(checks) };
}
