const tones = {
  good: ["PASS", "completed", "accepted", "proven", "terminal"],
  bad: ["FAIL", "failed"],
  warn: [
    ...["DONE_WITH_CONCERNS", "WARN", "BLOCKED", "blocked", "needs-clarification", "decision_required"],
    ...["interrupted", "stopped", "skipped", "stale", "held", "untested"],
  ],
  busy: ["running", "in-progress"],
};

/** The class that gives a state its colour and its mark. */
export function toneOf(state: string): string {
  return Object.entries(tones).find(([, states]) => states.includes(state))?.[0] ?? "idle";
}

export function wordsFor(state: string): string {
  return state.toLowerCase().replace(/[_-]/g, " ");
}
