import { statSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, messageOf, Refusal } from "../../../formats/diagnostic.js";
import type { Plan } from "../../../formats/plan/plan-schema.js";
import type { Reading } from "../../../formats/reading.js";
import { isProtected, isSecret } from "../../../workspace/guarded-paths.js";
import { pathInside, relativePath } from "../../../workspace/project-path.js";
import { readTextIfPresent } from "../../../workspace/read-text.js";

interface PathRules {
  root: string;
  planFile?: string;
  /** Secret files that the user lets this plan read. */
  allowRead?: readonly string[];
  locate?: Reading<Plan>["locate"];
}

type Fault = [code: string, message: string, fix: string];

/** All that is wrong with the paths that a plan names, found before any model is asked. */
export function checkPlanPaths(plan: Plan, { root, planFile, allowRead = [], locate }: PathRules): Diagnostic[] {
  const allowed = new Set(allowRead.map((file) => pathInside(root, file)));
  const self = planFile && pathInside(root, planFile);
  const written = new Set<string>();

  function readFault(named: string, file: string): Fault | undefined {
    if (readTextIfPresent(root, file) === undefined || allowed.has(file)) return undefined;
    if (!isSecret(file) && !isSecret(relativePath(root, named))) return undefined;
    return [
      "secret_file",
      `${named} may hold secrets, and the model would see it`,
      `leave it out, or add --allow-read ${named}`,
    ];
  }

  function writeFault(named: string, file: string): Fault | undefined {
    if (file === self || isProtected(file) || isProtected(relativePath(root, named))) {
      return ["protected_path", `a plan may not write ${named}`, "make that change yourself"];
    }
    if (/[\\/]$/.test(named)) return ["bad_path", `${named} names a folder`, "name a file"];
    // Throws when a file stands where a folder is needed.
    statSync(path.dirname(path.resolve(root, file)).concat(path.sep), { throwIfNoEntry: false });
    written.add(file);
    return readFault(named, file);
  }

  function loadFault(named: string, file: string): Fault | undefined {
    if (written.has(file) || readTextIfPresent(root, file) !== undefined) return readFault(named, file);
    return [
      "missing_file",
      `${named} is to be loaded, but does not exist and no step writes it`,
      "correct the path, or remove it",
    ];
  }

  function check(named: string, place: (string | number)[], rule?: typeof readFault): Diagnostic[] {
    const at = (): object | undefined => locate?.(place);
    try {
      const file = pathInside(root, named);
      const fault = spellingFault(named, file) ?? (file === undefined ? undefined : rule?.(named, file));
      return fault ? [error(fault[0], fault[1], { ...at(), fix: fault[2] })] : [];
    } catch (thrown) {
      if (thrown instanceof Refusal) return thrown.diagnostics.map((found) => ({ ...found, ...at() }));
      return [error("bad_path", `${named} cannot be used: ${messageOf(thrown)}`, { ...at(), fix: "correct the path" })];
    }
  }

  return [
    ...plan.steps.flatMap(({ file_output }, index) =>
      file_output === undefined ? [] : check(file_output, ["steps", index, "file_output"], writeFault),
    ),
    ...Object.entries(plan.context.files_context).flatMap(([named, mark]) =>
      check(named, ["context", "files_context", named], mark === "LOAD" ? loadFault : undefined),
    ),
  ];
}

function spellingFault(named: string, file: string | undefined): Fault | undefined {
  if (file === undefined || named.startsWith("~/")) {
    return [
      "path_outside_project",
      `${named} is outside the project`,
      "use a path inside it that passes through no link to elsewhere",
    ];
  }
  if (path.sep === "/" && named.includes("\\"))
    return ["bad_path", `${named} holds a backslash`, "use forward slashes"];
  return /\p{Cc}/u.test(named)
    ? ["bad_path", `${JSON.stringify(named)} holds a control character`, "remove it"]
    : undefined;
}
