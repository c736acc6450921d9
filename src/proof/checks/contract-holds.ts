import { checkBuilderContract } from "../../formats/builder/check-builder-contract.js";
import type { Check } from "../../formats/verdict.js";
import { isBookkeeping } from "../../workspace/list-changes.js";
import { relativePath } from "../../workspace/project-path.js";
import type { Evidence } from "../evidence.js";

/** RStack's checks, by their names, except that a listed file that the change deleted is fine. */
export function contractHolds({ contract, root, files, changes }: Evidence): Check[] {
  if (!contract) return [];
  const changed = new Set(changes.map(({ file }) => file));
  const fileExists = (listed: string): boolean => {
    const file = relativePath(root, listed.replaceAll("\\", "/"));
    return files.has(file) || changed.has(file) || isBookkeeping(file);
  };
  return checkBuilderContract(contract.document, { taskId: contract.taskId, stages: contract.stages, fileExists });
}
