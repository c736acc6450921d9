import path from "node:path";
import { findImports, isCode, isTestFile, resolveImport } from "../../languages/index.js";
import { tryGit } from "../../workspace/git.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { isWithin } from "../../workspace/project-path.js";
import type { GateRun } from "../gates/gate.js";
import type { Subject } from "../stages.js";
import { isInProduct, isShell, type Reach } from "./follow-scripts.js";
import { followSettings } from "./follow-settings.js";
import { readSharedEdit } from "./shared-settings.js";

/** A changed file that is a gate's script or setting, and not part of what the gate judges. */
export interface GateFile {
  file: string;
  /** A runner's settings and the suite's scripts are `harness`: they can make a test pass. */
  role: "harness" | "script" | "settings";
  /** What to write instead of the base's whole text, where the code needs the rest of the file. */
  restored?: string;
}

type ChangedProject = Pick<Subject, "root" | "tree" | "changes" | "files" | "harnessEdits">;

const { basename, dirname, parse } = path.posix;
/** Tools look for these by name, in any folder. */
const foundByName = /^\.(?!env\b)|^(eslint|jest|vitest|vite|prettier|stylelint|nyc|c8|ava|xo|oxlint)\.config\./;
const settingsFormat = /\.(jsonc?|json5|ya?ml|toml|ini|cfg|conf|xml|neon)$|rc$|\.(config|conf)\.\w+$/;
const listsExcuses = /(ignore|allow|whitelist|baseline|suppress|exclu|exception)[\w-]*(\.(txt|lst|list))?$/i;
const notSettings = /[.-]lock\.|^npm-shrinkwrap|^pnpm-workspace|^(specproof\.yaml|bober\.config\.json|pom\.xml)$/;
const manifest = /^(package\.json|pyproject\.toml|setup\.py|go\.mod|Cargo\.toml|pom\.xml)$/;
const partOfSuite = /^(pytest|coverage|jest|mocha|ava|c8|nyc|tap|scripts)$/;

/** The changed files that may decide whether a gate passes. None if it was seen to read none of them. */
export async function listGateFiles(
  project: ChangedProject,
  run: GateRun,
  reach: Reach,
  onBase: ProjectFiles,
): Promise<GateFile[]> {
  const { changes, files, harnessEdits } = project;
  const { folder = ".", name: kind } = run.gate;
  const homes = new Set([".", folder, ...[...files].filter((file) => manifest.test(basename(file))).map(dirname)]);
  const isRead = ({ file }: { file: string }): boolean => !run.unread?.includes(file);
  const mayHoldRules = changes.some(
    (one) => isRead(one) && one.status === "modified" && !isInProduct(one.file) && !isTestFile(one.file),
  );
  const extended = mayHoldRules
    ? await followSettings(onBase, kind === "lint" || kind === "typecheck" ? reach.scripts : [])
    : undefined;
  const found = changes.flatMap((change): GateFile[] => {
    const { file, isLink } = change;
    const name = basename(file);
    const isHarness = kind === "test" && harnessEdits.some((edit) => edit.file === file);
    const role = isHarness ? "harness" : reach.scripts.has(file) ? "script" : "settings";
    const isExtended = extended?.has(file) === true && !notSettings.test(name);
    const isNamed = isExtended || reach.scripts.has(file) || reach.calls.has(file) || reach.text.includes(name);
    const isNear = isWithin(folder, file) || isWithin(dirname(file), folder);
    if (isLink || !(isNear || isNamed) || (isTestFile(file) && role === "settings")) return [];

    const shared = readSharedEdit(change, { calls: reach.calls.get(file) });
    if (shared) {
      // A suite reads its manifest in any case, so reading it shows nothing.
      const matters = (tool: string): boolean => kind !== "test" || partOfSuite.test(tool) || reach.text.includes(tool);
      return shared.tools.some(matters) ? [{ file, role, restored: shared.restored }] : [];
    }
    const isInReach = isNamed || homes.has(dirname(file)) || /(^|\/)\.config\//.test(file);
    const isSettings =
      isExtended ||
      foundByName.test(name) ||
      (isNamed && listsExcuses.test(name)) ||
      (isInReach && settingsFormat.test(name) && !notSettings.test(name));
    return role !== "settings" || isSettings ? [{ file, role }] : [];
  });
  if (!found.some(isRead)) return [];
  const own: GateFile[] = [];
  for (const one of found) if (!(await belongsToCode(project, one, reach, extended))) own.push(one);
  return own.some(isRead) ? own : [];
}

/** Whether the product or its tests import the file, or have its name in a string. */
async function belongsToCode(
  project: ChangedProject,
  { file, restored }: GateFile,
  reach: Reach,
  extended?: ReadonlySet<string>,
): Promise<boolean> {
  const { root, tree, files, harnessEdits } = project;
  if (restored !== undefined || foundByName.test(basename(file)) || isShell(file)) return false;
  const { stdout } = await tryGit(root, ["grep", "-IFz", "-e", parse(file).name, tree, "--", "."]);
  const isProduct = (user: string): boolean =>
    isCode(user) &&
    !(user === file || isShell(user) || reach.scripts.has(user) || extended?.has(user) || settingsFormat.test(user)) &&
    !harnessEdits.some((edit) => edit.file === user);
  return `${stdout}`.split("\n").some((hit) => {
    const [user = "", line = ""] = hit.slice(tree.length + 1).split("\0");
    if (!isProduct(user) || /^\s*(#|\/\/|\*)/.test(line)) return false;
    const isQuoted = ['"', "'", "`"].some((quote) => line.includes(basename(file) + quote));
    return isQuoted || findImports(user, line).some(({ module }) => resolveImport(user, module, files) === file);
  });
}
