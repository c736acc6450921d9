import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Change } from "../../workspace/list-changes.js";
import { pathInside } from "../../workspace/project-path.js";
import { isTestFile } from "../is-test-file.js";
import { isScript } from "../source/parse-script.js";
import { declarePythonNames, fingerprintPython } from "./declare-python-names.js";
import { declareScriptNames, fingerprintScript } from "./declare-script-names.js";
import type { Emptiness } from "./emptiness.js";

const manifest =
  /^(package(-lock)?\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|pyproject\.toml|setup\.(cfg|py)|(pytest|tox)\.ini|uv\.lock|requirements.*\.txt|go\.(mod|sum)|Cargo\.(toml|lock))$/;
const toolSettings = /^([jt]sconfig.*\.json|(vite|vitest|jest|babel)\.(config|setup)\.\w+|\.babelrc|\.gitignore)$/;

/** Whether the new tests need this file as the change has it in order to run at all. */
export function servesTests(file: string): boolean {
  const name = path.posix.basename(file);
  return isTestFile(file) || manifest.test(name) || toolSettings.test(name);
}

/** In a copy of the old code, declares every name that these changes add, and leaves it empty. */
export function writeOldCode(folder: string, changes: readonly Change[], returns: Emptiness["returns"]): void {
  const sources = changes.filter(({ file }) => !servesTests(file));
  const emptiness = { returns, moved: new Set(sources.flatMap(leftBehind)) };
  for (const change of sources) {
    const text = emptied(change, emptiness);
    if (text === undefined || !hasRoomFor(folder, change.file)) continue;
    const target = path.join(folder, change.file);
    mkdirSync(path.dirname(target), { recursive: true });
    if (change.before === undefined) rmSync(target, { recursive: true, force: true });
    writeFileSync(target, text);
  }
}

function emptied({ file, status, before = "", after }: Change, emptiness: Emptiness): string | undefined {
  if (after === undefined) return undefined;
  if (isScript(file)) return declareScriptNames(file, before, after, emptiness);
  if (file.endsWith(".py")) return declarePythonNames(before, after, emptiness);
  if (status !== "added") return undefined;
  if (file.endsWith(".json")) return after.trimStart().startsWith("[") ? "[]\n" : "{}\n";
  return undefined;
}

/** Fingerprints of the declarations that a file no longer has under their old names. */
function leftBehind({ file, before, after = "" }: Change): string[] {
  if (before === undefined || !(isScript(file) || file.endsWith(".py"))) return [];
  const read = (text: string) => (isScript(file) ? fingerprintScript(file, text) : fingerprintPython(text));
  const kept = read(after);
  return [...read(before)].filter(([name]) => !kept.has(name)).map(([, print]) => print);
}

/** The old tree may have a link or a file where the change has a folder. */
function hasRoomFor(folder: string, file: string): boolean {
  try {
    lstatSync(path.join(folder, file), { throwIfNoEntry: false });
    return pathInside(folder, path.dirname(file)) !== undefined;
  } catch {
    return false;
  }
}
