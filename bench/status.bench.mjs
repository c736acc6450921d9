import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import path from "node:path";
import { planOf, range, specOf, stepOf } from "./documents.mjs";
import { median } from "./median.mjs";
import { runScripted } from "./serve-script.mjs";

/** The runs are copies of one real run of ten steps. */
export async function measure(project) {
  project.write({
    "plan.json": planOf(
      "plan_parts",
      range(10).map((id) => stepOf(id)),
    ),
  });
  await runScripted(project, ["plan.json"]);
  const runs = path.join(project.root, ".rstack/runs");
  const [first] = readdirSync(runs);

  const [small, large] = [50, 500].map((count) => {
    for (const n of range(count)) {
      project.write({ [`.bober/specs/spec-20260102-s${n}.json`]: specOf(`spec-20260102-s${n}`, 8) });
      if (n > 1) cpSync(path.join(runs, first, "journal.jsonl"), path.join(runs, `${first}-${n}`, "journal.jsonl"));
    }
    const listed = JSON.parse(project.specproof("status", "--json").stdout);
    assert.deepEqual([listed.specs.length, listed.runs.length], [count, count]);
    return median(range(7).map(() => project.specproof("status").seconds * 1000));
  });
  const detail = `${large.toFixed(0)} ms against ${small.toFixed(0)} ms`;
  return [{ label: "status with 500 specs and 500 runs, against 50 and 50", ratio: large / small, atMost: 10, detail }];
}
