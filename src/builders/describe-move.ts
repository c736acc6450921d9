import { plainLine } from "../formats/plain-text.js";
import { taskOf } from "../journal/run-state.js";
import { readPrompt } from "../models/read-prompt.js";
import type { Job } from "./builder.js";

/** What a builder needs to know once its work has been carried onto another commit. Empty if it never was. */
export function describeMove({ journal, sprint }: Pick<Job, "journal" | "sprint">): string {
  const { moved } = taskOf(journal.run, sprint.id);
  if (!moved) return "";
  const subjects = moved.subjects.map((subject) => `- ${plainLine(subject, 200)}`).join("\n");
  const lists = {
    revised: moved.revised ?? [],
    news: moved.files,
    conflicts: moved.conflicts,
    lockfiles: moved.lockfiles,
  };
  return Object.entries(lists)
    .filter(([, files]) => files.length > 0)
    .map(([name, files]) => readPrompt(`moved/${name}`, { subjects, files: plainLine(files.join(", "), 1500) }))
    .join("\n\n");
}
