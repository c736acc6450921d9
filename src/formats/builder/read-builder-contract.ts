import { fieldsOf, itemsOf } from "../json/is-record.js";
import { parseJson } from "../json/parse-json.js";
import { type Reading, withFindings } from "../reading.js";
import { applySchema } from "../rules/apply-schema.js";
import { builderDefinition } from "./builder-definition.js";
import { type BuilderTask, builderResults } from "./check-builder-contract.js";
import { type RuleResult, toFindings } from "./rule-result.js";

/** The errors are exactly RStack's failed checks, but for what our own records truly tell. What only its schema forbids is a warning. */
export function readBuilderContract(text: string, file: string, task: BuilderTask): Reading<unknown> {
  const json = parseJson(text, file);
  if (json.value === undefined) return json;
  const departures = applySchema(builderDefinition, json.value, { severity: "warning" }).findings;
  const results = builderResults(json.value, task).filter((result) => !isOwnReport(json.value, result));
  return withFindings(json, toFindings(results, departures), json.value);
}

/**
 * A record that we wrote is a sound file when it tells of a task that failed, and when its files are in a commit that
 * has not been applied. `verify` judges the work itself, and excuses neither.
 */
function isOwnReport(document: unknown, { name }: RuleResult): boolean {
  const { harness, status, memory_summary: memory } = fieldsOf(document);
  if (harness !== "specproof") return false;
  if (name !== "files_modified_exist") return name === "builder_reported_not_pass";
  const isCommitted = itemsOf(fieldsOf(memory).evidence).some(
    (line) => typeof line === "string" && /^commit [\da-f]{40,}$/.test(line),
  );
  return isCommitted || status === "FAIL" || status === "BLOCKED";
}
