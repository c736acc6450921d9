import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";

const text = z.string();
const shape = z.object({
  task_id: text,
  prompt: text,
  entry_point: text,
  test: text,
  canonical_solution: text.optional(),
});

const hashOf = ({ task_id }) => createHash("sha256").update(task_id).digest("hex");

/** Ordered by a hash of the id, so that any run of them is a sample that nobody chose, and the same each time. */
export function readProblems(file) {
  const script = path.join(import.meta.dirname, "split_problem.py");
  const lines = new TextDecoder().decode(readFileSync(file)).split("\n");
  const problems = lines.flatMap((line, index) => (line.trim() ? [readLine(line, index + 1)] : []));
  if (problems.length === 0) throw new Error("it holds no problem");
  const input = problems.map((problem) => JSON.stringify(problem)).join("\n");
  const { error, status, stdout, stderr } = spawnSync("python3", [script], { input, maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(stderr?.toString().trim() || `python3 did not run: ${error?.message}`);
  return JSON.parse(stdout).toSorted((one, other) => hashOf(one).localeCompare(hashOf(other)));
}

function readLine(line, number) {
  try {
    return shape.parse(JSON.parse(line));
  } catch (thrown) {
    const field = thrown.issues?.[0].path[0];
    const fault = field ? `has no text under "${field}"` : "is not a JSON object. Give one a line, uncompressed";
    throw new Error(`line ${number} ${fault}`);
  }
}

/** Why a problem cannot tell right from wrong once it is split, if it cannot. */
export async function whyUnfit({ checks, prompt, canonical_solution: answer, visible, hidden }, { passes }) {
  if (checks < 2) return "it has fewer than two checks";
  if (await passes(prompt, hidden)) return "an empty function passes its hidden checks";
  const holds =
    answer === undefined || ((await passes(prompt + answer, visible)) && (await passes(prompt + answer, hidden)));
  return holds ? undefined : "its own solution fails the split checks";
}
