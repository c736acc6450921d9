import path from "node:path";
import { fieldsOf, itemsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { relativePath } from "./project-path.js";
import { readTextIfPresent } from "./read-text.js";

/**
 * The task that a file in .rstack/runs/<run>/tasks/<id>/ belongs to, and the stages that the run's tasks.json gives it.
 * A file elsewhere has neither. A tasks.json that cannot be read is a Refusal.
 */
export function taskOfContract(root: string, file: string): { taskId?: string; stages: string[] } {
  const absolute = path.resolve(root, file);
  const [rstack, runs, , tasks, taskId] = absolute.split(path.sep).slice(-6);
  if (rstack !== ".rstack" || runs !== "runs" || tasks !== "tasks") return { stages: [] };

  const tasksFile = relativePath(root, path.resolve(absolute, "../../../tasks.json"));
  const text = readTextIfPresent(root, tasksFile);
  const listed = text === undefined ? [] : itemsOf(fieldsOf(accept(parseJson(text, tasksFile))).tasks);
  const task = listed.map(fieldsOf).find(({ id }) => id === taskId);
  const stages = itemsOf(task?.stage_artifacts).map((artifact) => fieldsOf(artifact).stage_id);
  return { taskId, stages: [...new Set(stages.filter((stage) => typeof stage === "string"))] };
}
