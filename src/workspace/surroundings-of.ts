import { existsSync } from "node:fs";
import path from "node:path";
import { fieldsOf, itemsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import type { Surroundings } from "../formats/known-formats.js";
import { accept } from "../formats/reading.js";
import { filesAround } from "./mission-files.js";
import { pathInside, relativePath } from "./project-path.js";
import { readTextIfPresent } from "./read-text.js";

/** What the disk says about a file that is being checked. A task id or stages that were `given` come first. */
export function surroundingsOf(
  root: string,
  file: string,
  given: { taskId?: string; stages?: string[] },
): Surroundings {
  const home = homeOf(root, file);
  return {
    task() {
      const found = given.taskId && given.stages?.length ? { stages: [] } : taskOfContract(root, file);
      return {
        taskId: given.taskId ?? found.taskId,
        stages: given.stages?.length ? given.stages : found.stages,
        fileExists: (listed) => existsSync(path.resolve(home, listed)) && pathInside(home, listed) !== undefined,
      };
    },
    missionFiles: (folder) => filesAround(root, path.join(path.dirname(file), folder)),
    projectConfig() {
      const config = relativePath(root, path.join(home, "bober.config.json"));
      const text = readTextIfPresent(root, config);
      return text === undefined ? {} : fieldsOf(fieldsOf(accept(parseJson(text, config))).project);
    },
  };
}

/** A package in a monorepo may keep its own .bober or .rstack, whose files speak of that package. */
function homeOf(root: string, file: string): string {
  const parts = file.split("/");
  const index = parts.findLastIndex((part) => part === ".bober" || part === ".rstack");
  return path.resolve(root, ...parts.slice(0, Math.max(index, 0)));
}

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
