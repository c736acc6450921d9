import path from "node:path";
import { buildPackages, declares, fetchPackages, javascript, programOf } from "./javascript.js";
import { parseTable } from "./manifests.js";
import { checkArguments, operandsOf, type PackageManager, type Stage } from "./package-manager.js";
import { textOf } from "./user-folders.js";

const verbs = /^(install|add|remove|upgrade|up|dedupe)$/;
const frozenOption = /^--(frozen-lockfile|immutable)$/;
const options =
  /^(-[DEOPTWs]|--(dev|peer|optional|exact|tilde|latest|frozen-lockfile|immutable|ignore-(scripts|engines|workspace-root-check)|prefer-offline|non-interactive|silent))$/;

/** Both Yarn 1 and its successors. */
export const yarn: PackageManager = {
  name: "yarn",
  ecosystem: javascript,
  programs: ["yarn"],
  launcher: "corepack",
  lockfiles: ["yarn.lock"],
  claims: declares("yarn"),
  folderOption: /^--cwd$/,
  interpret(args) {
    const operands = operandsOf(args);
    const [verb = "install"] = operands[0] === "workspace" ? operands.slice(2) : operands;
    if (!verbs.test(verb) || args.some((word) => /^(-[vh]|--version|--help)$/.test(word))) return undefined;
    const isFrozen = checkArguments(args, options).some((word) => frozenOption.test(word));
    const lock = operands.length === 0 ? ["install", ...args] : args;
    return { lock: isFrozen ? undefined : lock, isPlain: verb === "install" };
  },
  lock: (stage, args) => run(stage, isBerry(stage) ? [...args, "--mode=update-lockfile"] : args),
  async install(stage, { frozen }) {
    const flags = isBerry(stage) ? ["--mode=skip-build", "--immutable"] : ["--prefer-offline", "--frozen-lockfile"];
    await run(stage, ["install", ...flags.slice(0, frozen ? 2 : 1)]);
    await buildPackages(stage);
  },
  stale: { output: /lockfile needs to be updated|YN0028/, fix: "yarn install" },
};

function isBerry({ root: { manifests, folder } }: Stage): boolean {
  const { packageManager } = manifests.table(folder, "package.json");
  return /^__metadata:/m.test(manifests.text(folder, "yarn.lock")) || /^yarn@(?!1\.)/.test(`${packageManager}`);
}

async function run(stage: Stage, args: string[]): Promise<void> {
  const cache = stage.cache("yarn");
  if (!isBerry(stage)) {
    const words = [...programOf(stage, "yarn"), "--ignore-scripts", "--ignore-engines", "--non-interactive", ...args];
    // Its cache does not survive two installs at once.
    await fetchPackages(stage, [...words, "--mutex", `file:${cache}/mutex`], { YARN_CACHE_FOLDER: cache });
    return;
  }
  // The release that the base has committed is the project's Yarn.
  const { yarnPath } = parseTable(".yml", textOf(path.join(stage.folder, ".yarnrc.yml")));
  const program =
    typeof yarnPath === "string" ? ["node", path.resolve(stage.folder, yarnPath)] : programOf(stage, "yarn", true);
  await fetchPackages(stage, [...program, ...args], {
    YARN_GLOBAL_FOLDER: cache,
    YARN_ENABLE_GLOBAL_CACHE: "true",
    YARN_NODE_LINKER: "node-modules",
    YARN_NM_MODE: "classic",
    YARN_ENABLE_SCRIPTS: "false",
    YARN_ENABLE_TELEMETRY: "false",
    YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
  });
}
