import * as z from "zod";
import { readNeeds } from "../../environment/needs.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { accept } from "../../formats/reading.js";
import { readSettings } from "../../formats/settings/read-settings.js";
import { type GateName, gateNames } from "../../formats/verdict.js";
import { isCode } from "../../languages/index.js";
import { knownRunners } from "../../runners/index.js";
import type { Gate } from "../../runners/runner.js";
import { commandsOf } from "../../runners/shell-commands.js";
import { folderFiles, type ProjectFiles, revisionFiles } from "../../workspace/project-files.js";
import { expandWorkspaces } from "./expand-workspaces.js";
import type { Rules } from "./gate.js";
import { pinScripts } from "./pin-scripts.js";
import { type Manifest, readManifest, stringEntries } from "./read-manifest.js";
import { readWorkspace, type WorkspacePackage } from "./read-workspace.js";

interface Project {
  scripts: Map<string, string>;
  workspace: WorkspacePackage[];
}

const settingsFile = "specproof.yaml";
const defaultTimeoutSeconds = 600;

/** The rules of a commit or a tree. A file of rules that cannot be read is a Refusal. */
export async function readRules(root: string, revision: string): Promise<Rules> {
  return rulesOf(await revisionFiles(root, revision));
}

export function readFolderRules(folder: string): Promise<Rules> {
  return rulesOf(folderFiles(folder));
}

async function rulesOf(files: ProjectFiles): Promise<Rules> {
  const [settingsText, manifestText, boberText] = await Promise.all(
    [settingsFile, "package.json", "bober.config.json"].map(files.read),
  );
  const settings = settingsText === undefined ? undefined : accept(readSettings(settingsText, settingsFile));
  const manifest = manifestText === undefined ? undefined : readManifest(manifestText);
  const bober = boberText === undefined ? undefined : boberCommands(boberText);
  const detected = await detectCommands(files, manifest);
  const project = { scripts: manifest?.scripts ?? new Map<string, string>(), workspace: await readWorkspace(files) };

  const gates = gateNames.flatMap((name) => {
    const command = bober?.get(name)?.trim() || workspaceCommand(name, project) || detected[name];
    const choice = settings?.gates?.[name] ?? (command ? { command } : false);
    return choice ? [gateOf(name, choice, project)] : [];
  });
  const awaitsTests = settings?.gates?.test !== false && !gates.some(({ name }) => name === "test");
  const firstTest = awaitsTests ? detected.firstTest : undefined;
  return {
    gates,
    firstTestGate: firstTest === undefined ? undefined : gateOf("test", { command: firstTest }, project),
    knownFailures: settings?.knownFailures ?? [],
    carry: settings?.carry ?? [],
    needs: await readNeeds(files, settings),
    setup: settings?.setup ?? (bober?.get("install") || detected.setup),
    timeoutSeconds: settings?.gateTimeoutSeconds ?? defaultTimeoutSeconds,
    recordProofs: settings?.recordProofs ?? true,
  };
}

function boberCommands(text: string): Map<string, string> | undefined {
  const document = accept(parseJson(text, "bober.config.json"));
  return z.object({ commands: stringEntries }).safeParse(document).data?.commands;
}

/** A workspace's root often has no script of its own, and leaves building and testing to its packages. */
function workspaceCommand(name: GateName, { scripts, workspace }: Project): string | undefined {
  const has = (own: Project["scripts"]) => own.has(name) && !own.get(name)?.includes("no test specified");
  const isLeftToPackages = !has(scripts) && workspace.some(({ manifest }) => has(manifest.scripts));
  const applies = isLeftToPackages && (name === "build" || name === "test");
  return applies ? `npm run ${name} --workspaces --if-present` : undefined;
}

function gateOf(name: GateName, choice: Omit<Gate, "name" | "script">, { scripts, workspace }: Project): Gate {
  const { command, runner, junit } = choice;
  const script = pinScripts(command, scripts);
  const expanded = expandWorkspaces(script, workspace);
  const gate = { name, command, script, ...(expanded.script !== script && { packages: expanded.packages }) };
  if (name !== "test") return gate;
  if (junit !== undefined) return { ...gate, runner: "junit", junit };
  const runners = knownRunners();
  if (runner !== undefined && !runners.some((known) => known.name === runner && known.recognises)) {
    const names = runners.filter((known) => known.recognises).map((known) => known.name);
    const fix = `use one of ${names.join(", ")}, or give the path of a JUnit report as junit`;
    throw new Refusal(error("unknown_runner", `there is no runner named ${runner}`, { file: settingsFile, fix }));
  }
  const recognised = runners.find((known) => commandsOf(expanded.script).some((words) => known.recognises?.(words)));
  return { ...gate, runner: runner ?? recognised?.name };
}

type Commands = Partial<Record<GateName | "setup" | "firstTest", string>>;

const scriptNames = { build: ["build"], typecheck: ["typecheck", "type-check", "check-types"], lint: ["lint"] };

/** What a newcomer to the project would type. */
async function detectCommands(files: ProjectFiles, manifest: Manifest | undefined): Promise<Commands> {
  const has = (file: string) => files.paths.includes(file);
  const manager = packageManager(has, manifest);
  const script = (names: string[]) => {
    const name = names.find((candidate) => manifest?.scripts.get(candidate)?.trim());
    return name && `${manager} run ${name}`;
  };
  const testScript = manifest?.scripts.get("test")?.trim();
  const hasTestScript = testScript && !testScript.includes("no test specified");
  return {
    build: script(scriptNames.build),
    typecheck: script(scriptNames.typecheck),
    lint: script(scriptNames.lint),
    test: hasTestScript ? `${manager} test` : await testCommandFromFiles(files),
    firstTest: firstTestCommand(files.paths),
    setup: setupCommand(has, manifest, manager),
  };
}

function packageManager(has: (file: string) => boolean, manifest: Manifest | undefined): string {
  const declared = manifest?.packageManager?.split("@")[0];
  if (declared === "pnpm" || has("pnpm-lock.yaml")) return "pnpm";
  return declared === "yarn" || has("yarn.lock") ? "yarn" : "npm";
}

async function testCommandFromFiles(files: ProjectFiles): Promise<string | undefined> {
  for (const runner of knownRunners().toReversed()) {
    const command = await runner.detect?.(files);
    if (command !== undefined) return command;
  }
  return undefined;
}

/** A manifest says more than a stray source file does. */
function firstTestCommand(paths: string[]): string | undefined {
  const offers = knownRunners().flatMap(({ firstTest }) => firstTest ?? []);
  const manifests = paths.filter((file) => !isCode(file));
  const byManifest = offers.find(({ sign }) => manifests.some((file) => sign.test(file)));
  return (byManifest ?? offers.findLast(({ sign }) => paths.some((file) => sign.test(file))))?.command;
}

function setupCommand(has: (file: string) => boolean, manifest: Manifest | undefined, manager: string) {
  if (has("uv.lock")) return "uv sync";
  if (has("package-lock.json") && manager === "npm") return "npm ci";
  const hasDependencies = manifest && manifest.dependencies.size + manifest.devDependencies.size > 0;
  return hasDependencies || manager !== "npm" ? `${manager} install` : undefined;
}
