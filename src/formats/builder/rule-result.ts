import type { Finding, Path } from "../reading.js";
import { shown, shownPath, suggestChoice } from "../rules/suggest-choice.js";
import type { Check } from "../verdict.js";

/** One of RStack's named checks, with what a diagnostic needs should it fail. */
export interface RuleResult {
  name: string;
  passed: boolean;
  path: Path;
  evidence: string;
  fix: string;
}

/** `expected` finishes the sentence "It must be …". */
export function expectValue(name: string, path: Path, value: unknown, passed: boolean, expected: string): RuleResult {
  const evidence = `${shownPath(path)} is ${value === undefined ? "missing" : shown(value)}`;
  const fix = value === undefined ? `add it, as ${expected}` : `make it ${expected}`;
  return { name, passed, path, evidence: passed ? evidence : `${evidence}, but must be ${expected}`, fix };
}

/** The checks that builder.json and validation.json share, named after `role`. A missing field fails only one. */
export function checkFields(
  role: "builder" | "validator",
  document: Record<string, unknown>,
  fields: { texts: string[]; choices: Record<string, readonly string[]>; lists: string[]; taskId?: string },
): RuleResult[] {
  const { texts, choices, lists, taskId } = fields;
  const has = (key: string, expected: string): RuleResult =>
    expectValue(`${role}_has_${key}`, [key], document[key], Object.hasOwn(document, key), expected);
  const ifPresent = (key: string, suffix: string, passed: boolean, expected: string): RuleResult[] =>
    Object.hasOwn(document, key)
      ? [expectValue(`${role}_${key}_${suffix}`, [key], document[key], passed, expected)]
      : [];
  return [
    has("task_id", "the task's id"),
    ...ifPresent("task_id", "matches", !taskId || document.task_id === taskId, shown(taskId)),
    ...texts.map((key) => has(key, "text")),
    ...Object.entries(choices).flatMap(([key, allowed]) => {
      const expected = `one of ${allowed.join(", ")}`;
      const known = allowed.some((choice) => choice === document[key]);
      const fix = suggestChoice(document[key], allowed);
      return [has(key, expected), ...ifPresent(key, "allowed", known, expected).map((result) => ({ ...result, fix }))];
    }),
    ...lists.flatMap((key) => [
      has(key, "a list"),
      ...ifPresent(key, "is_array", Array.isArray(document[key]), "a list"),
    ]),
  ];
}

export function toCheck({ name, passed, evidence }: RuleResult): Check {
  return { name, status: passed ? "PASS" : "FAIL", evidence };
}

/** The failed checks as errors, then the warnings about values that no error already covers. */
export function toFindings(results: RuleResult[], departures: Finding[]): Finding[] {
  const failed = results.filter(({ passed }) => !passed);
  const covered = new Set(failed.map(({ path }) => path.join("\0")));
  return [
    ...failed.map(
      ({ name, path, evidence, fix }): Finding => ({ severity: "error", code: name, path, message: evidence, fix }),
    ),
    ...departures.filter(({ path }) => !covered.has(path.join("\0"))),
  ];
}
