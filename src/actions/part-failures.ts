import { loadSettings } from "../config/load-settings.js";
import { failuresOf } from "../proof/gates/failures-of.js";
import { readRules } from "../proof/gates/read-rules.js";
import type { Failure } from "../proof/judgement.js";
import { cachedRuns } from "../proof/suite/cached-runs.js";

/** How the verifier begins when a test was bent or dropped, rather than left failing. */
const notAsWritten = "This test must still pass as it was written";

/** Parts a verdict's failures into those that the change brought, and those that the base had too. */
export async function partFailures(
  root: string,
  base: string,
  failures: Failure[],
  signal: AbortSignal,
): Promise<Record<"fresh" | "inherited", Failure[]>> {
  const fresh: Failure[] = [];
  const inherited: Failure[] = [];
  if (failures.length === 0) return { fresh, inherited };
  const { sandbox, passEnv } = loadSettings(root, {}).settings;
  const rules = await readRules(root, base);
  const runs = await cachedRuns({ root, base, rules, sandbox, passEnv, signal }, base);
  signal.throwIfAborted();

  const before = new Map<string, number>();
  for (const key of failuresOf(runs, rules.knownFailures).map(keyOf)) before.set(key, (before.get(key) ?? 0) + 1);
  for (const failure of failures) {
    const left = before.get(keyOf(failure)) ?? 0;
    const isOld = left > 0 && !failure.output.startsWith(notAsWritten);
    if (isOld) before.set(keyOf(failure), left - 1);
    (isOld ? inherited : fresh).push(failure);
  }
  return { fresh, inherited };
}

/** A failure with no test, such as a linter's, is known by its words: an edit nearby moves its line numbers. */
function keyOf({ test, files, output }: Failure): string {
  return test === undefined ? output.replace(/\d+/g, "") : `${files[0]}\0${test}`;
}
