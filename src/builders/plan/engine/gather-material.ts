import { stepOf, taskOf } from "../../../journal/run-state.js";
import { estimateTokens } from "../../../models/model.js";
import { readTextIfPresent } from "../../../workspace/read-text.js";
import { changedExcerpts, type Excerpt } from "./choose-excerpts.js";
import { type LinkedStep, loadedFiles } from "./link-steps.js";
import type { PlanRun } from "./plan-run.js";

interface Shown {
  file: string;
  text: string;
}

/** What a step is shown of the project and of the steps before it. */
export interface Material {
  loaded: Shown[];
  /** The outputs of its direct dependencies, except for files that are shown anyway. */
  outputs: { id: number; description: string; file: string | undefined; text: string; excerpts?: Excerpt[] }[];
}

/** In a sprint, a longer file that a dependency only edited is shown by its changed parts. */
const longOutput = 2000;

/** Reads the LOAD files once, so that each step sees them as its ancestors left them, whatever else has run. */
export function materialGatherer(run: PlanRun): (step: LinkedStep) => Material {
  const { blobs } = run.journal;
  const task = taskOf(run.journal.run, run.taskId);
  const originals = loadedFiles(run.plan, run.folder).map((file) => {
    const firstWrite = task.writes.find((write) => write.file === file);
    const text = firstWrite
      ? firstWrite.before && blobs.text(firstWrite.before.blob)
      : readTextIfPresent(run.folder, file);
    return { file, text };
  });

  function leftByAncestors(step: LinkedStep, file: string): string | undefined {
    for (let writer = step.loadWriters.get(file); writer; writer = writer.previous) {
      const { status, output } = stepOf(task, writer.id);
      if (status === "completed" && output) return blobs.text(output);
    }
    return undefined;
  }

  return (step) => {
    const loaded = originals.flatMap(({ file, text: original }) => {
      const text = leftByAncestors(step, file) ?? original;
      return text === undefined ? [] : [{ file, text }];
    });
    const shown = new Set([...loaded.map(({ file }) => file), step.file]);
    const outputs = step.needs.flatMap((id) => {
      const { description, file, output, found } = stepOf(task, id);
      if (!output || (file !== undefined && shown.has(file))) return [];
      const text = blobs.text(output);
      const inParts = run.sprint && found && estimateTokens(text) > longOutput;
      const excerpts = inParts ? changedExcerpts(blobs.text(found), text, longOutput) : undefined;
      return [{ id, description, file, text, excerpts }];
    });
    return { loaded, outputs };
  };
}
