import { loadSettings } from "../config/load-settings.js";
import { failuresOf } from "../proof/gates/failures-of.js";
import { readRules } from "../proof/gates/read-rules.js";
import type { Failure } from "../proof/judgement.js";
import { cachedRuns } from "../proof/suite/cached-runs.js";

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
    const isOld = left > 0 && !failure.asWritten;
    if (isOld) before.set(keyOf(failure), left - 1);
    (isOld ? inherited : fresh).push(failure);
  }
  return { fresh, inherited };
}

const faultCounts = /\b\d{1,9} (?:problem|error|fail)|(?:fail\w{0,4}|errors)[=: ]{1,2}\d+/gi;

/** A failure with no test, such as a linter's, is known by its words and its counts of faults, since line numbers move. */
function keyOf({ test, files, output }: Failure): string {
  if (test !== undefined) return `${files[0]}\0${test}`;
  return [output.replace(/\d+/g, ""), ...(output.match(faultCounts) ?? [])].join("\0");
}
