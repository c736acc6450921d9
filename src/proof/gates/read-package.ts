import path from "node:path";
import { quote } from "shell-quote";
import { error, Refusal } from "../../formats/diagnostic.js";
import type { GateName } from "../../formats/verdict.js";
import { knownRunners, runnerIn } from "../../runners/index.js";
import type { Gate, Runner } from "../../runners/runner.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { expandWorkspaces } from "./expand-workspaces.js";
import { openWrappers } from "./open-wrappers.js";
import { pinScripts } from "./pin-scripts.js";
import { readManifest } from "./read-manifest.js";
import { readWorkspace, type WorkspacePackage } from "./read-workspace.js";

/** A folder in which gates run, with the package scripts that they may call. */
export interface Package {
  /** "." for the project's top. */
  folder: string;
  files: ProjectFiles;
  scripts: ReadonlyMap<string, string>;
  workspace: WorkspacePackage[];
  manager: string;
}

/** A gate as settings or detection give it. `command` is for its own folder. */
type GateChoice = Pick<Gate, "command" | "suite" | "runner" | "junit">;

const lockfiles = { pnpm: /^pnpm-lock\.yaml$/, yarn: /^yarn\.lock$/, bun: /^bun\.lockb?$/ };

/** A package.json that cannot be read is a Refusal. */
export async function readPackage(project: ProjectFiles, folder: string): Promise<Package> {
  const files = filesIn(project, folder);
  const text = await files.read("package.json");
  const manifest = text === undefined ? undefined : readManifest(text, path.posix.join(folder, "package.json"));
  const declared = manifest?.packageManager?.split("@")[0];
  const [manager = "npm"] =
    Object.entries(lockfiles).find(
      ([name, lock]) => declared === name || files.paths.some((file) => lock.test(file)),
    ) ?? [];
  return { folder, files, scripts: manifest?.scripts ?? new Map(), workspace: await readWorkspace(files), manager };
}

/** The project as seen from one of its folders. */
export function filesIn(project: ProjectFiles, folder: string): ProjectFiles {
  if (folder === ".") return project;
  const paths = project.paths.flatMap((file) => (file.startsWith(`${folder}/`) ? file.slice(folder.length + 1) : []));
  return { paths, read: async (file) => (paths.length > 0 ? project.read(`${folder}/${file}`) : undefined) };
}

/** None where the manifest is broken, for a folder that may turn out to hold no suite. */
export async function scriptsIn(files: ProjectFiles): Promise<Package["scripts"]> {
  try {
    return readManifest((await files.read("package.json")) ?? "{}").scripts;
  } catch {
    return new Map();
  }
}

/** Writes a command out, and finds the runner that it starts. */
export async function gateOf(name: GateName, choice: GateChoice, home: Package): Promise<Gate> {
  const { command, suite, junit } = choice;
  const { folder, files, scripts, workspace } = home;
  const script = pinScripts(command, scripts);
  const expanded = expandWorkspaces(script, workspace);
  const gate: Gate = {
    name,
    ...(suite !== undefined && { suite }),
    ...(folder !== "." && { folder }),
    command: changeTo(folder) + command,
    script,
    ...(Object.keys(expanded.packages).length > 0 && { packages: expanded.packages }),
  };
  if (name !== "test") return gate;
  if (junit !== undefined) return { ...gate, runner: "junit", junit };
  const named = choice.runner === undefined ? undefined : chosenRunner(choice.runner);
  const seen = runnerIn(expanded.script);
  const opened = await openWrappers(script, files, scripts);
  const hidden = runnerIn(opened.script);
  // A wrapper that sets PYTHONPATH would keep pytest from finding our plugin.
  const seesThrough = hidden?.seesThroughWrappers && !/\bPYTHONPATH=/.test(opened.script);
  const isReached = !opened.leftContainer && (seen !== undefined || seesThrough);
  if (isReached) return { ...gate, runner: (named ?? seen ?? hidden)?.name };
  return hidden && opened.isRunnable
    ? { ...gate, script: opened.script, runner: (named ?? hidden).name }
    : { ...gate, runner: (named ?? seen)?.name };
}

/** What leads a command that is typed at the project's top. */
export function changeTo(folder = "."): string {
  return folder === "." ? "" : `cd ${quote([folder])} && `;
}

function chosenRunner(name: string): Runner {
  const runners = knownRunners().filter(({ recognises }) => recognises);
  const runner = runners.find((known) => known.name === name);
  if (runner) return runner;
  const fix = `use one of ${runners.map((known) => known.name).join(", ")}, or give the path of a JUnit report as junit`;
  throw new Refusal(error("unknown_runner", `there is no runner named ${name}`, { file: "specproof.yaml", fix }));
}
