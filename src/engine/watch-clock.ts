import type { Journal } from "../journal/journal.js";
import { checkBudget } from "./check-budget.js";

/** The most time that a crash can take off the record. */
const beatMilliseconds = 5000;

/** Keeps the time spent in the journal, and calls `halt` when it is up. Returns the function that ends the watch. */
export function watchClock(journal: Journal, minutes: number | undefined, halt: () => void): () => void {
  if (minutes === undefined) return () => {};
  let timer: NodeJS.Timeout | undefined;
  function beat(): void {
    try {
      journal.append({ type: "time_passed" });
    } catch {
      // A run whose time cannot be counted must not go on spending it.
      halt();
      return;
    }
    const left = (minutes ?? 0) * 60_000 - journal.run.spent.milliseconds;
    if (checkBudget(journal.run, { minutes })) halt();
    else timer = setTimeout(beat, Math.min(beatMilliseconds, left));
  }
  beat();
  return () => clearTimeout(timer);
}
