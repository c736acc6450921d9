import { buildPackages, declares, fetchPackages, javascript } from "./javascript.js";
import { checkArguments, operandsOf, type PackageManager, type Stage } from "./package-manager.js";

const verbs = /^(i|install|ci|a|add|remove|rm|update)$/;
const options = /^(-[dDE]|--(dev|optional|peer|exact|latest|frozen-lockfile|ignore-scripts|silent))$/;

export const bun: PackageManager = {
  name: "bun",
  ecosystem: javascript,
  programs: ["bun"],
  lockfiles: ["bun.lock", "bun.lockb"],
  claims: declares("bun"),
  folderOption: /^--cwd$/,
  interpret(args) {
    const [verb = "", ...names] = operandsOf(args);
    if (!verbs.test(verb)) return undefined;
    const isFrozen = checkArguments(args, options).includes("--frozen-lockfile") || verb === "ci";
    return { lock: isFrozen ? undefined : args, isPlain: names.length === 0 && /^c?i/.test(verb) };
  },
  lock: (stage, args) => run(stage, [...args, "--lockfile-only"]),
  async install(stage, { frozen }) {
    await run(stage, ["install", ...(frozen ? ["--frozen-lockfile"] : [])]);
    await buildPackages(stage, { onlyListed: true });
  },
  stale: { output: /lockfile had changes/, fix: "bun install" },
};

async function run(stage: Stage, args: string[]): Promise<void> {
  // Through a hard link, an install script could write the cache.
  const words = ["bun", ...args, "--ignore-scripts", "--backend=copyfile"];
  await fetchPackages(stage, words, { BUN_INSTALL_CACHE_DIR: stage.cache("bun") });
}
