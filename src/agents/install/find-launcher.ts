import { existsSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, warning } from "../../formats/diagnostic.js";
import { relativePath } from "../../workspace/project-path.js";

/** The words that start specproof: from the project's folder, or from anywhere given the agent's name for that folder. */
export type Launcher = (folder?: string) => string[];

/** The project's own copy, else the one on PATH. Never npx, which would fetch whatever a registry has under our name. */
export function findLauncher(root: string): { launcher: Launcher; diagnostics: Diagnostic[] } {
  const installed = findInstalled(root);
  if (installed !== undefined) {
    const script = relativePath(root, installed);
    return { launcher: (folder) => ["node", folder ? `${folder}/${script}` : script], diagnostics: [] };
  }
  // A package manager puts node_modules/.bin on PATH for one command only.
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.basename(folder) !== ".bin");
  const isOnPath = folders.some((folder) => existsSync(path.join(folder, "specproof")));
  const fix = "install it globally, or as a dependency of this project and then run this again";
  const missing = warning("not_on_path", "the agent will not find specproof, which is not on PATH", { fix });
  return { launcher: () => ["specproof"], diagnostics: isOnPath ? [] : [missing] };
}

/** A workspace may have hoisted it, as far as the top of the repository. */
function findInstalled(folder: string): string | undefined {
  const script = path.join(folder, "node_modules/specproof/dist/bin.cjs");
  if (existsSync(script)) return script;
  const isTop = existsSync(path.join(folder, ".git")) || folder === path.dirname(folder);
  return isTop ? undefined : findInstalled(path.dirname(folder));
}
