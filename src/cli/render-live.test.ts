import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { beginRun, foldEntry } from "../journal/fold.js";
import { LiveProgress } from "./progress.js";
import { renderLive } from "./render-live.js";

const size = { columns: 79, rows: 10 };
const at = new Date(0).toISOString();

function watch(kind, descriptions) {
  const run = beginRun("r", at, { kind, subject: "s", title: "t", file: "f" });
  const progress = new LiveProgress(0);
  const append = (event) => {
    const entry = { v: 1, at, task: "a", ...event };
    foldEntry(run, entry);
    progress.follow(entry, run);
  };
  append({ type: "tasks_listed", tasks: ["a", "b"].map((id) => ({ id, title: `Sprint ${id}` })) });
  append({
    type: "task_planned",
    steps: descriptions.map((description, i) => ({ id: i + 1, description, hash: "h" })),
  });
  const ask = (step) => append({ type: "attempt_started", step, model: "m", prompt: [] });
  return { progress, append, ask };
}

test("a step at work shows its attempt, its speed since the first token, and its time", () => {
  const { progress, append, ask } = watch("spec", ["Tests", "Code"]);
  ask(1);
  append({ type: "attempt_ended", step: 1, usage: { promptTokens: 1000, completionTokens: 200 }, problem: "empty" });
  ask(1);
  expect(renderLive(progress, size, 3000)[1]).toContain("attempt 2 · waiting · 3s");
  progress.note({ kind: "text", task: "a", step: 1, text: "x" }, 60_000);
  progress.note({ kind: "text", task: "a", step: 1, text: "x".repeat(400) }, 64_000);
  expect(renderLive(progress, size, 65_000)).toEqual([
    "⠋ Sprint a",
    "  ⠋ 1 Tests  attempt 2 · ~20 tok/s · 1m 05s",
    "  · 2 Code",
    "· Sprint b",
    "0 of 2 sprints · 1,200 tokens · 1m 05s",
  ]);
});

test("a proof shows its stage and its gate until the sprint moves on", () => {
  const { progress, append } = watch("spec", []);
  progress.note({ kind: "stage", task: "a", stage: "Trying the old code" }, 0);
  progress.note({ kind: "gate", task: "a", command: "npm test" }, 1000);
  expect(renderLive(progress, size, 2000)[1]).toBe("  ⠋ Trying the old code  npm test · 2s");
  append({ type: "task_ended", verdict: "PASS", commit: "abcdef0123" });
  expect(renderLive(progress, size, 2000).slice(0, 2)).toEqual(["✓ Sprint a  landed as abcdef0", "· Sprint b"]);
});

test("of 3,000 steps, those at work and those that failed get the room", () => {
  const { progress, append, ask } = watch("plan", Array(3000).fill("Step"));
  append({ type: "step_ended", step: 1500, status: "failed" });
  ask(2999);
  const lines = renderLive(progress, size, 0);
  expect(lines).toHaveLength(10);
  expect(lines.slice(-3)).toEqual([
    "✗ 1500 Step",
    "⠋ 2999 Step  attempt 1 · waiting · 0s",
    "0 of 3,000 steps · 0 tokens · 0s · 2,991 not shown",
  ]);
});

test("a frame fits any terminal and holds no escape, whatever the steps are called", () => {
  const unit = fc.constantFrom(
    "漢",
    "👩‍👩‍👧",
    "e\u0301",
    "a",
    " ",
    "\n",
    "\t",
    "\r",
    "\x1b[2J",
    "\x1b]0;x\x07",
    "\x9b",
  );
  const names = fc.array(fc.string({ unit, maxLength: 60, size: "max" }), { minLength: 1 });
  const sizes = fc.record({ columns: fc.integer({ min: 1, max: 90 }), rows: fc.integer({ min: 1, max: 12 }) });
  const fits = fc.property(names, sizes, (descriptions, size) => {
    const { progress, ask } = watch("spec", descriptions);
    ask(1);
    progress.download = { name: descriptions[0], received: 1, total: 2 };
    const lines = renderLive(progress, size, 0);
    expect(lines.length).toBeLessThanOrEqual(size.rows);
    expect(lines.filter((line) => stringWidth(line) > size.columns || /\p{Cc}/u.test(line))).toEqual([]);
  });
  fc.assert(fits, { seed: 7 });
});
