import { plainLine } from "../formats/plain-text.js";
import { type JournalEntry, plannerStep } from "../journal/events.js";
import { paint } from "./paint.js";

export function showNotice(message: string): void {
  process.stderr.write(`${paint("dim", plainLine(message), process.stderr)}\n`);
}

/** Returns a listener that writes a line to stderr for each thing that a person would want to hear of. */
export function showProgress(): (entry: JournalEntry) => void {
  const titles = new Map<string, string>();
  const steps = new Map<string, string>();
  const nameOf = ({ task, step }: { task: string; step: number }): string =>
    step === plannerStep ? "planning" : `step ${step} (${steps.get(`${task} ${step}`)})`;

  function describe(entry: JournalEntry): string | undefined {
    switch (entry.type) {
      case "run_resumed":
        return "carrying on from the last run";
      case "tasks_listed":
        if (entry.tasks.length > 1) for (const { id, title } of entry.tasks) titles.set(id, plainLine(title, 30));
        return undefined;
      case "task_planned":
        for (const { id, file, description } of entry.steps)
          steps.set(`${entry.task} ${id}`, file ?? plainLine(description, 40));
        return undefined;
      case "attempt_started":
        return `${nameOf(entry)}: asking ${entry.model}`;
      case "attempt_ended":
        return entry.problem && `${nameOf(entry)}: reply refused: ${entry.problem}`;
      case "step_ended":
        return `${nameOf(entry)}: ${entry.status.replace("_", " ")}`;
      case "task_judged": {
        const failed = entry.judgement.checks.find(({ status }) => status === "FAIL");
        return `judged ${entry.judgement.verdict}${failed ? `: ${failed.evidence}` : ""}`;
      }
      case "repair_started":
        return entry.by === "planner" ? "repair has run out; the planner reviews the tests" : "repairing";
      case "writes_reverted":
        return "rolled back";
      case "task_ended":
        return entry.commit && `landed as ${entry.commit.slice(0, 7)}`;
      default:
        return undefined;
    }
  }

  return (entry) => {
    const line = describe(entry);
    const title = "task" in entry && titles.get(entry.task);
    if (line)
      process.stderr.write(`${title ? paint("dim", `[${title}] `, process.stderr) : ""}${plainLine(line, 240)}\n`);
  };
}
