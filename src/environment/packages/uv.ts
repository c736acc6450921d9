import path from "node:path";
import { tableOf, valueAt } from "./manifests.js";
import { checkArguments, operandsOf, type PackageManager, type Stage } from "./package-manager.js";
import { barrenVirtualenv, forChecks, type Interpreter, installPinned, interpreterFor, python } from "./python.js";
import { textOf } from "./user-folders.js";

const withValue = /^--(extra|group|package|optional)$/;
const selecting = /^--(extra|group|all-extras|all-groups)(=|$)/;
const options =
  /^(-[qUP]|--(dev|group|optional|extra|package|upgrade(-package)?|bounds|marker|quiet|frozen|locked|check|no-sync|all-\w+|inexact|no-install-\w+))$/;

export const uv: PackageManager = {
  name: "uv",
  ecosystem: python,
  programs: ["uv"],
  lockfiles: ["uv.lock"],
  claims: (manifests, folder) => valueAt(manifests.table(folder, "pyproject.toml"), "tool.uv") !== undefined,
  folderOption: /^--(directory|project)$/,
  interpret(args) {
    const [verb = "", second] = operandsOf(args, withValue);
    if (verb === "pip") return second === "install" ? { adds: args.slice(args.indexOf(second) + 1) } : undefined;
    if (verb === "run") return { lock: ["lock"], isPlain: true, thenRuns: true };
    if (!/^(add|remove|lock|sync)$/.test(verb)) return undefined;
    const isFrozen = checkArguments(args, options).some((word) => /^--(frozen|locked|check)$/.test(word));
    if (verb === "lock") return { lock: isFrozen ? undefined : args };
    if (verb !== "sync") return { lock: [...args.filter((word) => word !== "--no-sync"), "--no-sync"] };
    const selects = args.filter(
      (word, index) => selecting.test(word) || /^--(extra|group)$/.test(args[index - 1] ?? ""),
    );
    const upgrades = args.includes("--upgrade") || args.includes("-U") ? ["--upgrade"] : [];
    return {
      lock: isFrozen ? undefined : ["lock", ...upgrades],
      selects,
      isPlain: selects.length + upgrades.length === 0,
    };
  },
  async lock(stage, args) {
    await resolve(stage, await findInterpreter(stage), args);
  },
  async install(stage, { frozen, selects }) {
    const interpreter = await findInterpreter(stage);
    await resolve(stage, interpreter, ["lock", ...(frozen ? ["--locked"] : [])]);
    const chosen = selects.length > 0 ? selects : optionalForChecks(stage);
    const plain = ["--no-emit-local", "--no-hashes", "--no-annotate", "--no-header", "--quiet"];
    const listed = await run(stage, interpreter, ["export", "--frozen", "--all-packages", ...plain, ...chosen]);
    const { manifests, lockfile = "" } = stage.root;
    const indexes = [...new Set(manifests.text(lockfile).match(/(?<=registry = ")http[^"]+/g))];
    await installPinned(stage, interpreter, listed.match(/^[\w.-]+(==| @ ).*/gm) ?? [], indexes);
  },
  stale: { output: /lockfile .*needs to be updated/, fix: "uv lock" },
};

function optionalForChecks({ root: { manifests, folder, members } }: Stage): string[] {
  const named = (key: string, option: string): string[] =>
    [folder, ...members]
      .flatMap((one) => Object.keys(tableOf(valueAt(manifests.table(one, "pyproject.toml"), key))))
      .filter((name) => forChecks.test(name))
      .map((name) => `${option}=${name}`);
  return [...new Set([...named("project.optional-dependencies", "--extra"), ...named("dependency-groups", "--group")])];
}

async function findInterpreter(stage: Stage): Promise<Interpreter> {
  const users = interpreterFor(stage);
  if (path.isAbsolute(users.program)) return users;
  const variables = { UV_PYTHON_DOWNLOADS: "never", UV_NO_CACHE: "1" };
  const asked = /^[\d.]+/.exec(textOf(path.join(stage.usersFolder, ".python-version"))) ?? [];
  // Where that version is not here, any that the project allows will do.
  const found = await stage.build(`uv python find --system ${asked} 2>/dev/null || uv python find --system`, {
    variables,
  });
  return { program: found.split("\n").at(-1) ?? users.program, reads: [] };
}

/** `--no-build` would also refuse a source package that declares its dependencies, and would still build the project. */
async function resolve(stage: Stage, interpreter: Interpreter, args: string[]): Promise<void> {
  const program = path.join(await barrenVirtualenv(stage, interpreter), "bin/python");
  await run(stage, { ...interpreter, program }, [...args, "--no-build-isolation"]);
}

function run(stage: Stage, { program, reads }: Interpreter, args: string[]): Promise<string> {
  const variables = {
    UV_CACHE_DIR: stage.cache("uv"),
    UV_PYTHON: program,
    UV_PROJECT_ENVIRONMENT: path.join(stage.top, ".barren/venv"),
    UV_PYTHON_DOWNLOADS: "never",
    UV_KEYRING_PROVIDER: "disabled",
  };
  return stage.fetch(["uv", ...args], { variables, reads });
}
