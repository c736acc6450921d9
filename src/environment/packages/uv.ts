import { appendFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { stringify } from "smol-toml";
import { listOf, stringsOf, tableOf, valueAt } from "./manifests.js";
import { checkArguments, operandsOf, type PackageManager, type Stage } from "./package-manager.js";
import { barrenVirtualenv, forChecks, type Interpreter, installPinned, interpreterFor, python } from "./python.js";
import { namesIn, textOf } from "./user-folders.js";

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

/**
 * `--no-build` would also refuse a source package that declares its dependencies, and would still build the project.
 * So builds are allowed, but fail. uv is then told what that package depends on, and asked again.
 */
async function resolve(stage: Stage, interpreter: Interpreter, args: string[]): Promise<void> {
  const program = path.join(await barrenVirtualenv(stage, interpreter), "bin/python");
  const [manifest = "", lockfile = ""] = ["pyproject.toml", "uv.lock"].map((name) => path.join(stage.folder, name));
  const told = new Map<string, string>();
  for (;;) {
    try {
      await run(stage, { ...interpreter, program }, [...args, "--no-build-isolation"]);
      break;
    } catch (thrown) {
      const [id, name = "", version = ""] = /(?<=Failed to build `)([\w.-]+)==([^`/]+)/.exec(`${thrown}`) ?? [];
      const needs = id === undefined || told.has(id) ? undefined : dependenciesOf(stage, name, version);
      if (id === undefined || needs === undefined) throw thrown;
      const table = `\n[[tool.uv.dependency-metadata]]\n${stringify({ name, version, ...needs }).trim()}\n`;
      told.set(id, table);
      appendFileSync(manifest, table);
    }
  }
  for (const [id, table] of told) {
    const entry = new RegExp(`\\n\\[\\[manifest\\.dependency-metadata]]\\nname = "${id.split("==")[0]}"\\n(.+\\n)*`);
    writeFileSync(manifest, textOf(manifest).replace(table, ""));
    writeFileSync(
      lockfile,
      textOf(lockfile)
        .replace(entry, "")
        .replace(/\n\[manifest]\n(?=\n\[\[package)/, ""),
    );
  }
}

/** As the lockfile has them, else as setuptools listed them in the source that uv has unpacked. */
function dependenciesOf(stage: Stage, name: string, version: string): Record<string, string[]> | undefined {
  const packages = listOf(stage.root.manifests.table(stage.root.lockfile ?? "").package).map(tableOf);
  const locked = packages.find((one) => one.name === name && one.version === version);
  if (locked) {
    const extras = tableOf(locked["optional-dependencies"]);
    const lines = (list: unknown, ...conditions: string[]): string[] =>
      listOf(list)
        .map(tableOf)
        .map(({ name, extra, marker }) => {
          const all = [...conditions, ...stringsOf([marker]).map((one) => `(${one})`)];
          return `${name}${extra ? `[${stringsOf(extra)}]` : ""}${all.length > 0 ? ` ; ${all.join(" and ")}` : ""}`;
        });
    const optional = Object.entries(extras).flatMap(([extra, list]) => lines(list, `extra == '${extra}'`));
    return { "requires-dist": [...lines(locked.dependencies), ...optional], "provides-extras": Object.keys(extras) };
  }
  const below = (folders: string[], pattern = /./): string[] =>
    folders.flatMap((folder) => namesIn(folder).flatMap((one) => (pattern.test(one) ? path.join(folder, one) : [])));
  const sdists = below([stage.cache("uv")], /^sdists-/);
  const indexes = [...below(sdists, /^pypi$/), ...below(below(sdists, /^index$/))];
  const sources = below(below(indexes.map((index) => path.join(index, name, version))), /^src$/);
  const [listing] = below([...sources, ...below(sources, /^src$/)], /\.egg-info$/);
  if (listing === undefined) return undefined;
  const [always = ""] = textOf(path.join(listing, "requires.txt")).split(/^\[/m);
  return { "requires-dist": always.match(/^\w.*/gm) ?? [] };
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
