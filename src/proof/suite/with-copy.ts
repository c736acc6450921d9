import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import path from "node:path";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import { error, Refusal } from "../../formats/diagnostic.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { accept } from "../../formats/reading.js";
import type { GateName } from "../../formats/verdict.js";
import { virtualenvNames } from "../../workspace/carry-files.js";
import { createCopy } from "../../workspace/create-copy.js";
import { type ProjectFiles, revisionFiles } from "../../workspace/project-files.js";
import { readTextIfPresent } from "../../workspace/read-text.js";
import type { GateOptions, GateRun, GateRunOptions, Rules } from "../gates/gate.js";
import { readWorkspace } from "../gates/read-workspace.js";
import { runGates, runSetup } from "../gates/run-gates.js";

/** Where gates run, and under which rules. */
export interface CopySetting extends GateOptions {
  root: string;
  /** The HEAD of each copy. */
  base: string;
  rules: Rules;
}

export interface TestCopy {
  folder: string;
  /** A set-up that failed comes back as the only run. */
  run(
    options?: Pick<GateRunOptions, "only" | "retry" | "memoryMb">,
    limits?: { gates: GateName[]; timeoutSeconds: number },
  ): Promise<GateRun[]>;
}

export const installFolders = ["node_modules", ".venv"];

const lacksPackage = /Cannot find (module|package|type definition file for) '[^./]|: (command )?not found$/m;

/** Lends a fresh copy of `tree`. Its dependencies are the user's, unless those are not what `installFor` asks for. */
export async function withCopy<T>(
  setting: CopySetting,
  { tree, installFor = tree }: { tree: string; installFor?: string },
  use: (copy: TestCopy) => Promise<T>,
): Promise<T> {
  const { root, base, rules } = setting;
  let plan = await planInstall(setting, installFor);
  const dependencies = plan !== "install";
  const { folder, remove } = await createCopy(root, { tree, commit: base, base, carry: rules.carry, dependencies });
  let setUp: Promise<string | undefined> | undefined;
  const run: TestCopy["run"] = async (options, limits) => {
    if (plan === "install") setUp ??= runSetup(folder, rules, setting);
    const output = await setUp;
    if (output !== undefined) {
      const command = rules.setup ?? "";
      const gate = { name: "build", command, script: command } as const;
      return [{ gate, outcome: "missing", output, implicated: [], milliseconds: 0, loadFailures: [] }];
    }
    const gates = rules.gates.filter(({ name }) => limits?.gates.includes(name) ?? true);
    const runs = await runGates(folder, { ...rules, ...limits, gates }, { ...setting, ...options });
    if (plan !== "on_demand" || !runs.some(lacksDependency)) return runs;
    plan = "install";
    return run(options, limits);
  };
  try {
    return await use({ folder, run });
  } finally {
    await remove();
  }
}

function lacksDependency({ outcome, output, loadFailures }: GateRun): boolean {
  const texts = [output, ...loadFailures.map((failure) => failure.output)];
  return outcome === "missing" || (outcome === "failed" && texts.some((text) => lacksPackage.test(text)));
}

/** `borrow` takes the user's dependencies. `on_demand` installs only once a gate turns out to lack something. */
type InstallPlan = "borrow" | "install" | "on_demand";

const table = z.record(z.string(), z.unknown()).catch({});
const packageKeys = /^(\w*[dD]ependencies|overrides|resolutions|pnpm)$/;
const pythonKeys = [
  ...["project.dependencies", "project.optional-dependencies", "dependency-groups"],
  ...["tool.uv", "tool.poetry.dependencies", "tool.poetry.group"],
];

/** Where a copy of `tree` gets its dependencies. The user's serve if the tree, the base and the checkout ask for the same. */
async function planInstall(
  { root, base, rules }: { root: string; base: string; rules: Rules },
  tree: string,
): Promise<InstallPlan> {
  const has = (file: string) => existsSync(path.join(root, file));
  if (has(".pnp.cjs")) {
    const fix = "set `nodeLinker: node-modules` in .yarnrc.yml and run `yarn install`";
    const message = "Yarn Plug'n'Play is not supported: gates run in a copy, which needs node_modules";
    throw new Refusal(error("yarn_pnp", message, { file: ".pnp.cjs", fix }));
  }
  if (rules.setup === undefined) return "borrow";
  const [files, onBase] = await Promise.all([revisionFiles(root, tree), revisionFiles(root, base)]);
  const checkout = { paths: files.paths, read: async (file: string) => readTextIfPresent(root, file) };
  const [wanted, ...others] = await Promise.all([needsOf(files), needsOf(onBase), needsOf(checkout)]);
  const differs = (kind: "python" | "node") => wanted[kind] !== "" && others.some((one) => one[kind] !== wanted[kind]);

  const installed = ["node_modules", ...virtualenvNames.map((name) => `${name}/pyvenv.cfg`)].some(has);
  // With no uv to make another, the user's virtualenv is the only one to be had.
  if (differs("python") && rules.setup.startsWith("uv ") && has(".venv/pyvenv.cfg") && !(await hasUv()))
    return "borrow";
  if (differs("python") || (wanted.python !== "" && !installed)) return "install";
  if (wanted.node === "") return "borrow";
  if (has("node_modules")) return differs("node") ? "install" : "borrow";
  // npx would fetch the newest version of a tool that is not installed, and not say that it is missing.
  return rules.gates.some(({ script }) => /\bnpx\b/.test(script)) ? "install" : "on_demand";
}

function hasUv(): Promise<boolean> {
  return new Promise((resolve) => execFile("uv", ["--version"], (failure) => resolve(failure === null)));
}

/** The parts of the manifests that decide what is installed: no version, script or layout. */
async function needsOf(files: ProjectFiles): Promise<{ node: string; python: string }> {
  const packages = await readWorkspace(files);
  const members = new Set(packages.map(({ manifest }) => manifest.name));
  const node: unknown[] = [...members];
  for (const file of ["package.json", ...packages.map(({ folder }) => `${folder}/package.json`)]) {
    const manifest = await readTable(files, file, (text) => accept(parseJson(text, file)));
    for (const key of Object.keys(manifest).filter((name) => packageKeys.test(name))) {
      // A release raises the versions by which a workspace's packages name each other.
      for (const [name, range] of Object.entries(table.parse(manifest[key]))) {
        node.push([file, key, name, members.has(name) || range]);
      }
    }
  }
  const project = await readTable(files, "pyproject.toml", parseToml);
  const lookUp = (key: string) => key.split(".").reduce<unknown>((value, name) => table.parse(value)[name], project);
  const lists = await Promise.all(["requirements.txt", "requirements-dev.txt"].map(files.read));
  const python = [
    project.project && "a package",
    ...pythonKeys.map(lookUp),
    ...lists.map((text) => text?.match(/\S+/g)),
  ];
  return { node: canonical(node), python: canonical(python) };
}

function canonical(parts: unknown[]): string {
  return parts
    .flatMap((part) => (part ? JSON.stringify(part) : []))
    .sort()
    .join("\n");
}

async function readTable({ read }: ProjectFiles, file: string, parse: (text: string) => unknown) {
  try {
    return table.parse(parse((await read(file)) ?? ""));
  } catch {
    // A missing manifest asks for nothing, and a broken one is for the gate to trip over.
    return {};
  }
}
