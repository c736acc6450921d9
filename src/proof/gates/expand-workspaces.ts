import path from "node:path";
import picomatch from "picomatch";
import { quote } from "shell-quote";
import { mapCommands } from "./map-commands.js";
import { pinScripts } from "./pin-scripts.js";
import { readFanOut } from "./read-fan-out.js";
import type { WorkspacePackage } from "./read-workspace.js";

/** The written-out scripts of a workspace's packages, by folder and call. */
export type PackageScripts = Record<string, string>;

/**
 * Replaces each command that fans out over a workspace by its packages' scripts. Those in `pinned` beat the packages'
 * own, so that an edited script changes nothing while a new package still runs.
 */
export function expandWorkspaces(
  script: string,
  packages: readonly WorkspacePackage[],
  pinned: PackageScripts = {},
): { script: string; packages: PackageScripts } {
  const used: PackageScripts = {};
  const expanded = mapCommands(script, (words) => {
    const start = words.findIndex((word) => !/^(\w+=|cross-env$|env$)/.test(word));
    const call = start < 0 ? undefined : readFanOut(words.slice(start));
    if (!call) return undefined;
    const command = ["npm run", quote([call.script]), "--", ...call.args].join(" ");
    const parts = packages
      .filter((one) => isSelected(one, call.selectors))
      .flatMap(({ folder, manifest }) => {
        const key = `${folder}: ${command}`;
        const own = manifest.scripts.get(call.script);
        const isWritten = own?.trim() && !own.includes("no test specified");
        const text = pinned[key] ?? (isWritten ? pinScripts(command, manifest.scripts) : undefined);
        if (text === undefined) return [];
        used[key] = text;
        const variables = `PATH="$PWD/node_modules/.bin:$PATH" npm_package_name=${quote([manifest.name ?? ""])}`;
        // Every package runs, also after one has failed, so that all tests have their say.
        return `( cd ${quote([`./${folder}`])} && export ${variables} && ( ${text}\n) ) || failed=1`;
      });
    const exports = words.slice(0, start).flatMap((word) => (word.includes("=") ? `export ${word}` : []));
    return parts.length === 0 ? undefined : ["( failed=0", ...exports, ...parts, "exit $failed )"].join("\n");
  });
  return { script: expanded, packages: used };
}

function isSelected({ folder, manifest: { name = "" } }: WorkspacePackage, selectors: string[]): boolean {
  const selects = (selector: string) => {
    const pattern = path.posix.join(selector, ".").replace(/\/$/, "");
    const names = [name, name.replace(/^@[^/]*\//, ""), folder];
    return folder.startsWith(`${pattern}/`) || names.some((one) => picomatch.isMatch(one, pattern));
  };
  return selectors.length === 0 || selectors.some(selects);
}
