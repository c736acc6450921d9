import { duration, listSome, speed } from "../formats/figures.js";
import { plainLine } from "../formats/plain-text.js";
import { type JournalEntry, plannerStep } from "../journal/events.js";
import { describeAnswer, type RunState, stepOf, takesTurns, taskOf } from "../journal/run-state.js";
import { faultOf } from "../journal/tell-person.js";

interface LogLine {
  /** Safe to print. */
  text: string;
  /** `routine` is what a live view shows anyway. */
  kind: "routine" | "news" | "trouble";
}

/** A line of the journal in words, if a person would want to hear of it. `run` has it folded in already. */
export function describeEntry(entry: JournalEntry, run: RunState): LogLine | undefined {
  const [kind, words] = describe(entry, run) ?? [];
  if (!kind || !words) return undefined;
  const sprint = "task" in entry && run.tasks.size > 1 ? `[${plainLine(taskOf(run, entry.task).title, 30)}] ` : "";
  return { kind, text: sprint + plainLine(words, 240) };
}

function describe(entry: JournalEntry, run: RunState): [LogLine["kind"], string] | undefined {
  switch (entry.type) {
    case "run_resumed":
      return ["news", "Carrying on from the last run."];
    case "task_started": {
      if (!entry.moved) return undefined;
      const { conflicts } = entry.moved;
      const left = conflicts.length > 0 ? `; the builder settles conflicts in ${listSome(conflicts)}` : "";
      const what = entry.moved.revised ? "Starting from its earlier work" : "Carried the work onto the latest commit";
      return ["news", `${what}${left}.`];
    }
    case "builder_chosen":
      return ["news", `Building with the ${entry.builder} builder: ${entry.reason}.`];
    case "attempt_started": {
      const { name, attempts, isTurn } = stepIn(run, entry);
      return ["routine", `${isTurn ? "turn" : `${name}: attempt`} ${attempts + 1}, asking ${entry.model}`];
    }
    case "attempt_ended": {
      const { name, attempts, isTurn } = stepIn(run, entry);
      if (entry.problem !== undefined)
        return ["trouble", `${isTurn ? "turn" : `${name}: attempt`} ${attempts} failed: ${faultOf(entry.problem)}`];
      if (isTurn && entry.calls) return undefined;
      const rate = speed(entry.usage.completionTokens, entry.milliseconds);
      const pace = rate ? ` in ${duration(entry.milliseconds)}, ${entry.usage.estimated ? "~" : ""}${rate}` : "";
      return ["routine", `${isTurn ? `turn ${attempts}` : name}: answered${pace}`];
    }
    case "tool_answered":
      return ["news", describeAnswer(entry)];
    case "step_ended":
      if (entry.status === "completed") return undefined;
      return ["routine", `${stepIn(run, entry).name}: ${entry.status.replace("_", " ")}`];
    case "task_judged": {
      const { verdict, checks } = entry.judgement;
      const failed = checks.find(({ status }) => status === "FAIL");
      return failed ? ["trouble", `${failed.name}: ${failed.evidence}`] : ["routine", `judged ${verdict}`];
    }
    case "repair_started":
      return entry.by === "planner"
        ? ["news", "Repair has run out; the planner reviews the tests."]
        : ["routine", `repairing step ${entry.steps.map(({ id }) => id).join(", ")}`];
    case "writes_reverted":
      return ["news", "Rolled back."];
    case "task_ended":
      return entry.commit ? ["routine", `landed as ${entry.commit.slice(0, 7)}`] : undefined;
    default:
      return undefined;
  }
}

function stepIn(
  run: RunState,
  { task, step }: { task: string; step: number },
): { name: string; attempts: number; isTurn: boolean } {
  const { type, file, description, attempts } = stepOf(taskOf(run, task), step);
  const name = step === plannerStep ? "planning" : `step ${step} (${file ?? plainLine(description, 40)})`;
  return { name, attempts, isTurn: takesTurns({ type }) };
}
