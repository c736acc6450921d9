import type * as z from "zod/mini";
import { type Diagnostic, hasErrors } from "../diagnostic.js";
import { isRecord } from "../json/is-record.js";
import { parseJson } from "../json/parse-json.js";
import { type Finding, type Reading, withFindings } from "../reading.js";
import { applySchema } from "./apply-schema.js";

export const maxListLength = 100_000;

/** A format is read tolerantly with one schema, and held to its definition with another. */
interface DocumentRules<T> {
  /** The least that is safe to use, with defaults filled in. What fails it is an error. */
  usable: z.ZodMiniType<T>;
  /** The format to the letter. What fails it is a warning. */
  definition: z.ZodMiniType;
  /** Whether the definition lists every key that is allowed. */
  closed?: boolean;
  /** Rewrites an older shape as today's, leaving every list item in its position. */
  modernise?(document: Record<string, unknown>): unknown;
  /** What holds between fields. */
  relations(value: T): Finding[];
}

export function readDocument<T>(text: string, file: string, rules: DocumentRules<T>): Reading<T> {
  const parsed = parseJson(text, file);
  const json = { ...parsed, diagnostics: parsed.diagnostics.map(refuseRepeatedKey) };
  if (json.value === undefined) return withFindings<T>(json, [], undefined);
  const tooLong = longLists(json.value);
  if (tooLong.length > 0) return withFindings<T>(json, tooLong, undefined);

  const given = withoutNulls(json.value);
  const current = rules.modernise && isRecord(given) ? rules.modernise(given) : given;
  const { value, findings: faults } = applySchema(rules.usable, current, { severity: "error" });
  const findings = [...faults, ...(value === undefined ? [] : rules.relations(value))];
  const failed = new Set(findings.filter(({ severity }) => severity === "error").map(({ path }) => path.join("\0")));
  let diagnostics: Diagnostic[] | undefined;
  const diagnose = (): Diagnostic[] => {
    const departures = applySchema(rules.definition, json.value, {
      severity: "warning",
      closed: rules.closed,
    }).findings;
    const uncovered = departures.filter(({ path }) => !failed.has(path.join("\0")));
    return withFindings(json, [...findings, ...uncovered], value).diagnostics;
  };
  return {
    value: failed.size > 0 || hasErrors(json.diagnostics) ? undefined : value,
    locate: json.locate,
    // Finding and placing warnings is most of the cost, and a caller that lists files never asks for them.
    get diagnostics() {
      diagnostics ??= diagnose();
      return diagnostics;
    },
  };
}

/** One of the two values would be lost without a word, and we cannot know which was meant. */
function refuseRepeatedKey(diagnostic: Diagnostic): Diagnostic {
  return diagnostic.code === "duplicate_key" ? { ...diagnostic, severity: "error" } : diagnostic;
}

function longLists(document: unknown): Finding[] {
  return Object.entries(isRecord(document) ? document : {}).flatMap(([key, list]) => {
    if (!Array.isArray(list) || list.length <= maxListLength) return [];
    const message = `${key} has ${list.length} entries, over the limit of ${maxListLength}`;
    return [{ severity: "error", code: "too_many", path: [key], message, fix: "split the work over several files" }];
  });
}

/** Models and serialisers write null for a field that they mean to leave out. */
export function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isRecord(value)) return value;
  const kept: Record<string, unknown> = {};
  for (const key in value) if (value[key] !== null && key !== "__proto__") kept[key] = withoutNulls(value[key]);
  return kept;
}
