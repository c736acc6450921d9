import { buildPackages, declares, fetchPackages, javascript, programOf } from "./javascript.js";
import { checkArguments, operandsOf, type PackageManager, type Stage } from "./package-manager.js";

const verbs = /^(i|install|add|remove|rm|uninstall|un|update|up|upgrade|dedupe)$/;
const options =
  /^(-[DEFLOPrsw]|--(save-\w+|filter|workspace(-root)?|recursive|latest|(no-)?frozen-lockfile|lockfile-only|ignore-scripts|prefer-offline|silent|reporter))$/;

export const pnpm: PackageManager = {
  name: "pnpm",
  ecosystem: javascript,
  programs: ["pnpm"],
  launcher: "corepack",
  lockfiles: ["pnpm-lock.yaml"],
  claims: declares("pnpm"),
  folderOption: /^(--dir|-C)$/,
  interpret(args) {
    const [verb = "", ...names] = operandsOf(args, /^(-F|--filter|--reporter)$/);
    if (!verbs.test(verb)) return undefined;
    const lock = checkArguments(args, options).includes("--frozen-lockfile") ? undefined : args;
    return { lock, isPlain: names.length === 0 && /^i/.test(verb) };
  },
  lock: (stage, args) => run(stage, [...args.filter((word) => word !== "--lockfile-only"), "--lockfile-only"]),
  async install(stage, { frozen }) {
    await run(stage, ["install", frozen ? "--frozen-lockfile" : "--no-frozen-lockfile"]);
    await buildPackages(stage, { onlyListed: true });
  },
  stale: { output: /ERR_PNPM_(OUTDATED_LOCKFILE|LOCKFILE_\w+)|not up to date with/, fix: "pnpm install" },
};

async function run(stage: Stage, args: string[]): Promise<void> {
  const settings = Object.entries({
    ignore_scripts: "true",
    ignore_pnpmfile: "true",
    store_dir: stage.cache("pnpm"),
    // Through a hard link, an install script could write the store.
    package_import_method: "clone-or-copy",
    enable_global_virtual_store: "false",
  });
  // pnpm 11 renamed its variables.
  const named = settings.flatMap(([name, value]) => ["npm", "pnpm"].map((tool) => [`${tool}_config_${name}`, value]));
  await fetchPackages(stage, [...programOf(stage, "pnpm"), ...args], { ...Object.fromEntries(named), CI: undefined });
}
