import { fieldsOf, itemsOf } from "../json/is-record.js";
import type { Path } from "../reading.js";
import { shown } from "../rules/shown.js";
import { suggestChoice } from "../rules/suggest-choice.js";
import { expectValue, type RuleResult } from "./rule-result.js";

/** What RStack asks, beyond its shape, of a contract that claims to be done. */
export function checkCompleteness(contract: Record<string, unknown>, stages: string[]): RuleResult[] {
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
