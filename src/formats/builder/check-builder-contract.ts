import path from "node:path";
import { fieldsOf, isRecord, itemsOf } from "../json/is-record.js";
import type { Path } from "../reading.js";
import { shown, suggestChoice } from "../rules/suggest-choice.js";
import { type Check, verdicts } from "../verdict.js";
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

/** What RStack asks, beyond its shape, of a contract that claims to be done. */
function checkCompleteness(contract: Record<string, unknown>, stages: string[]): RuleResult[] {
  const memory = contract.memory_summary;
  // RStack lets a list pass for an object here.
  const hasMemory = typeof memory === "object" && memory !== null;
  return [
    meaningful("builder_summary_meaningful", ["summary"], contract.summary),
    evidenced("builder_tests_run_has_evidence", ["tests_run"], contract.tests_run),
    expectValue("builder_memory_summary_exists", ["memory_summary"], memory, hasMemory, "{work_done, evidence}"),
    ...checkSummary("builder_memory_summary", ["memory_summary"], memory),
    ...checkStages(itemsOf(contract.stage_summaries), [...new Set(stages)].filter(Boolean)),
  ];
}

function meaningful(name: string, path: Path, text: unknown): RuleResult {
  return expectValue(name, path, text, typeof text === "string" && text.trim().length >= 10, "10 or more characters");
}

function evidenced(name: string, path: Path, list: unknown): RuleResult {
  const isText = (value: unknown): boolean => typeof value === "string" && value.trim() !== "";
  const passed = itemsOf(list).some((item) => isText(item) || Object.values(fieldsOf(item)).some(isText));
  return expectValue(name, path, list, passed, "a list with a command or a path in it");
}

function checkSummary(name: string, path: Path, summary: unknown): RuleResult[] {
  const { work_done, evidence } = fieldsOf(summary);
  return [
    meaningful(`${name}_work_done`, [...path, "work_done"], work_done),
    evidenced(`${name}_evidence`, [...path, "evidence"], evidence),
  ];
}

function checkStages(summaries: unknown[], stages: string[]): RuleResult[] {
  const ids = summaries.map((summary) => fieldsOf(summary).stage_id);
  const results = stages.flatMap((stage): RuleResult[] => {
    const index = ids.indexOf(stage);
    const exists = {
      name: `stage_summary_${stage}_exists`,
      passed: index >= 0,
      path: ["stage_summaries"],
      evidence: `stage_summaries has ${index >= 0 ? "an" : "no"} entry for ${stage}`,
      fix: `add one with stage_id ${shown(stage)}, work_done and evidence`,
    };
    if (index < 0) return [exists];
    return [exists, ...checkSummary(`stage_summary_${stage}`, ["stage_summaries", index], summaries[index])];
  });
  if (stages.length === 0 || summaries.length === 0) return results;
  const stray = ids.findIndex((id) => Boolean(id) && !stages.some((stage) => stage === id));
  const onlyKnown = {
    name: "stage_summaries_only_known_stages",
    passed: stray < 0,
    path: ["stage_summaries", stray, "stage_id"],
    evidence:
      stray < 0 ? "every summary is for a stage of this task" : `${shown(ids[stray])} is not a stage of this task`,
    fix: suggestChoice(ids[stray], stages),
  };
  return [...results, onlyKnown];
}
