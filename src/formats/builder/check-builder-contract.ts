import path from "node:path";
import { fieldsOf, isRecord, itemsOf } from "../json/is-record.js";
import { shown } from "../rules/shown.js";
import { type Check, verdicts } from "../verdict.js";
import { checkCompleteness } from "./check-completeness.js";
import { checkFields, expectValue, type RuleResult, toCheck } from "./rule-result.js";

type Contract = Record<string, unknown>;

export interface BuilderTask {
  taskId?: string;
  /** The stages that the task is expected to cover. With none, stage summaries are not checked. */
  stages: string[];
  /** Asked about a path as the contract lists it. False for one outside the project. */
  fileExists(path: string): boolean;
}

/** RStack's checks of a builder.json, by their names, passed and failed. */
export function checkBuilderContract(document: unknown, task: BuilderTask): Check[] {
  return builderResults(document, task).map(toCheck);
}

export function builderResults(document: unknown, task: BuilderTask): RuleResult[] {
  const contract = fieldsOf(document);
  const lists = ["files_modified", "tests_run", "risks", "next_steps"];
  const claimsDone = contract.status === "PASS" || contract.status === "DONE_WITH_CONCERNS";
  return [
    ...checkFields("builder", contract, {
      texts: ["summary"],
      choices: { status: verdicts },
      lists,
      taskId: task.taskId,
    }),
    ...checkTelemetry(contract),
    ...checkReportedStatus(contract),
    ...(claimsDone ? checkCompleteness(contract, task.stages) : []),
    ...checkFiles(contract, task),
  ];
}

function checkTelemetry(contract: Contract): RuleResult[] {
  const results = ["execution", "cost", "context", "routing"]
    .filter((key) => Object.hasOwn(contract, key))
    .map((key) =>
      expectValue(`builder_v2_${key}_is_object`, [key], contract[key], isRecord(contract[key]), "an object"),
    );
  const tools = fieldsOf(contract.execution).tools_used;
  if (tools) {
    const name = "builder_v2_execution_tools_used_is_array";
    results.push(expectValue(name, ["execution", "tools_used"], tools, Array.isArray(tools), "a list"));
  }
  const cost = fieldsOf(contract.cost);
  const amounts = ["estimated_usd", "actual_usd"].filter((key) => cost[key] !== undefined && cost[key] !== null);
  const key = amounts.find((amount) => !isNumeric(cost[amount])) ?? amounts[0];
  if (key !== undefined) {
    const name = "builder_v2_cost_values_are_numeric";
    results.push(expectValue(name, ["cost", key], cost[key], isNumeric(cost[key]), "a number"));
  }
  return results;
}

/** RStack takes whatever JavaScript can turn into a finite number, "1.5" and true included. */
function isNumeric(value: unknown): boolean {
  try {
    return Number.isFinite(Number(value));
  } catch {
    return false;
  }
}

function checkReportedStatus({ status }: Contract): RuleResult[] {
  if (status !== "FAIL" && status !== "BLOCKED") return [];
  const evidence = `the builder itself reports ${status}`;
  const fix = "finish the task, then write the contract again";
  return [{ name: "builder_reported_not_pass", passed: false, path: ["status"], evidence, fix }];
}

function checkFiles({ files_modified: listed }: Contract, { fileExists }: BuilderTask): RuleResult[] {
  if (!Array.isArray(listed)) return [];
  const files = itemsOf(listed).filter((file) => typeof file === "string");
  const absent = files.filter((file) => /^\.\.(\/|$)/.test(path.posix.normalize(file)) || !fileExists(file));
  const named =
    absent.slice(0, 10).map(shown).join(", ") + (absent.length > 10 ? ` and ${absent.length - 10} more` : "");
  return [
    {
      name: "files_modified_exist",
      passed: absent.length === 0,
      path: ["files_modified", listed.indexOf(absent[0])],
      evidence: absent.length === 0 ? `every listed file exists (${files.length})` : `not in the project: ${named}`,
      fix: "give each path from the project's root, and list a deleted file under files_deleted",
    },
  ];
}
