import path from "node:path";
import picomatch from "picomatch";
import { quote } from "shell-quote";
import { runnersIn } from "../../runners/index.js";
import { commandsOf, mapCommands } from "../../runners/shell-commands.js";
import { pinScripts } from "./pin-scripts.js";
import type { WorkspacePackage } from "./read-workspace.js";

/** The written-out scripts of a workspace's packages, by folder and call. */
type PackageScripts = Record<string, string>;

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
        if (call.script.startsWith("test") && onlyDrivesBrowser(text)) return [];
        const variables = `PATH="$PWD/node_modules/.bin:$PATH" npm_package_name=${quote([manifest.name ?? ""])}`;
        // Every package runs, also after one has failed, so that all tests have their say.
        return `( cd ${quote([`./${folder}`])} && export ${variables} && ( ${text}\n) ) || failed=1`;
      });
    const exports = words.slice(0, start).flatMap((word) => (word.includes("=") ? `export ${word}` : []));
    return parts.length === 0 ? undefined : ["( failed=0", ...exports, ...parts, "exit $failed )"].join("\n");
  });
  return { script: expanded, packages: used };
}

/** Playwright's tests are a suite of their own, and Cypress's are left out. */
export function onlyDrivesBrowser(script: string): boolean {
  const drives = (words: string[]): boolean => /\b(playwright test|cypress (run|open))\b/.test(words.join(" "));
  return commandsOf(script).some(drives) && runnersIn(script).every(({ name }) => name === "playwright");
}

function isSelected({ folder, manifest: { name = "" } }: WorkspacePackage, selectors: string[]): boolean {
  const selects = (selector: string) => {
    const pattern = path.posix.join(selector, ".").replace(/\/$/, "");
    const names = [name, name.replace(/^@[^/]*\//, ""), folder];
    return folder.startsWith(`${pattern}/`) || names.some((one) => picomatch.isMatch(one, pattern));
  };
  return selectors.length === 0 || selectors.some(selects);
}

/** A command that runs one script in several packages of a workspace. */
interface FanOut {
  script: string;
  args: string[];
  /** Names, folders or globs of either. None means every package. */
  selectors: string[];
}

const everyPackage = /^(--workspaces|-ws|--ws|-r|--recursive)$/;
const harmless =
  /^(--(if-present|silent|parallel|stream|sequential|no-bail|aggregate-output|all|topological(-dev)?|verbose|interlaced)|-[sAptvi]+|--(workspace-)?concurrency=\d+)$/;
const selecting = /^(-w|--workspace|--filter|-F|--scope)(?:=(.*))?$/;
/** pnpm's selectors by dependency, by change and by exclusion. */
const byRelation = /^!|\.\.\.|[[{^]/;
const ownCommands = ["install", "i", "add", "exec", "dlx", "publish", "pack", "update", "list", "info"];

/** Undefined for any other command, and for one with an option whose effect is not known: that is run as written. */
export function readFanOut(words: string[]): FanOut | undefined {
  const split = words.includes("--") ? words.indexOf("--") : words.length;
  const [program = "", ...own] = words.slice(0, split).map((word) => word.replace(/["']/g, ""));
  const task = taskOfOrchestrator([program, ...own].join(" "));
  if (task) return { script: task, args: words.slice(split + 1), selectors: [] };
  if (!["npm", "pnpm", "yarn", "bun", "lerna"].includes(program)) return undefined;
  let fansOut = program === "lerna" && own[0] === "run";
  if (program === "yarn" && own[0] === "workspaces") {
    fansOut = true;
    own.splice(0, own[1] === "foreach" ? 2 : 1);
  } else if (program === "yarn" && own[0] === "workspace") own[0] = "--workspace";

  const selectors: string[] = [];
  const positional: string[] = [];
  for (let word = own.shift(); word !== undefined; word = own.shift()) {
    // To pnpm, -w means the workspace's root.
    const selector = program === "pnpm" && word === "-w" ? null : selecting.exec(word);
    if (selector) selectors.push(selector[2] ?? own.shift() ?? "");
    else if (everyPackage.test(word)) fansOut = true;
    else if (!word.startsWith("-")) positional.push(word);
    else if (!harmless.test(word)) return undefined;
  }
  const explicit = positional[0] === "run" || positional[0] === "run-script";
  const [script, ...rest] = positional.slice(explicit ? 1 : 0);
  const isScript = explicit || (program === "npm" ? script === "test" : !ownCommands.includes(script ?? ""));
  const understood = rest.length === 0 && selectors.every((selector) => selector && !byRelation.test(selector));
  if (!script || !isScript || !understood || !(fansOut || selectors.length > 0)) return undefined;
  return { script, args: words.slice(split + 1), selectors };
}

/** Turborepo and Nx would answer from their caches, and hide each package's runner. The build gate has run by then. */
function taskOfOrchestrator(command: string): string | undefined {
  const plain = command
    .replace(/^(?:npx|bunx|pnpm(?: exec)?|yarn) /, "")
    .replace(
      / --(?:all|force|continue|no-cache|no-daemon|skip-nx-cache|(?:parallel|concurrency|output-logs|log-order|ui|output-style)(?:[= ](?!-)\S+)?)(?= |$)/g,
      "",
    );
  return /^(?:turbo (?:run )?|nx (?:run-many|affected) (?:-t|--targets?)[ =])(test[\w:-]*)$/.exec(plain)?.[1];
}
