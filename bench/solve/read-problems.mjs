import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";

const hashOf = ({ task_id }) => createHash("sha256").update(task_id).digest("hex");

/** Ordered by a hash of the id, so that any run of them is a sample that nobody chose, and the same each time. */
export function readProblems(file) {
  const script = path.join(import.meta.dirname, "split_problem.py");
  const input = new TextDecoder().decode(readFileSync(file));
  const problems = JSON.parse(execFileSync("python3", [script], { input, maxBuffer: 2 ** 28 }));
  return problems.toSorted((one, other) => hashOf(one).localeCompare(hashOf(other)));
}

/** Why a problem cannot tell right from wrong once it is split, if it cannot. */
export async function whyUnfit({ checks, prompt, canonical_solution: answer, visible, hidden }, { passes }) {
  if (checks < 2) return "it has fewer than two checks";
  if (await passes(prompt, hidden)) return "an empty function passes its hidden checks";
  const holds =
    answer === undefined || ((await passes(prompt + answer, visible)) && (await passes(prompt + answer, hidden)));
  return holds ? undefined : "its own solution fails the split checks";
}
