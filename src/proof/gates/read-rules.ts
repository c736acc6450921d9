import path from "node:path";
import * as z from "zod";
import { readNeeds } from "../../environment/needs.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { accept } from "../../formats/reading.js";
import { readSettings, type SettingsFile } from "../../formats/settings/read-settings.js";
import type { GateName } from "../../formats/verdict.js";
import { isCode } from "../../languages/index.js";
import { knownRunners } from "../../runners/index.js";
import type { Gate } from "../../runners/runner.js";
import { folderFiles, type ProjectFiles, revisionFiles } from "../../workspace/project-files.js";
import { detectSuites, hasScript, reaches, workspaceCommand } from "./detect-suites.js";
import type { Rules } from "./gate.js";
import { stringEntries } from "./read-manifest.js";
import { gateOf, type Package, readPackage } from "./read-package.js";

type GateSetting = NonNullable<SettingsFile["gates"]>[GateName];

const settingsFile = "specproof.yaml";
const defaultTimeoutSeconds = 600;

/** The rules of a commit or a tree. A file of rules that cannot be read is a Refusal. */
export async function readRules(root: string, revision: string): Promise<Rules> {
  return rulesOf(await revisionFiles(root, revision));
}

export function readFolderRules(folder: string): Promise<Rules> {
  const { paths, read } = folderFiles(folder);
  const workflows = folderFiles(path.join(folder, ".github/workflows")).paths.map(
    (file) => `.github/workflows/${file}`,
  );
  return rulesOf({ paths: [...new Set([...paths, ...workflows])], read });
}

async function rulesOf(files: ProjectFiles): Promise<Rules> {
  const [settingsText, boberText] = await Promise.all([settingsFile, "bober.config.json"].map(files.read));
  const settings = settingsText === undefined ? undefined : accept(readSettings(settingsText, settingsFile));
  const bober = boberText === undefined ? undefined : boberCommands(boberText);
  const top = await readPackage(files, ".");
  const chosen = async (name: GateName): Promise<Gate[] | undefined> => {
    const command = bober?.get(name)?.trim();
    return gatesAsSet(name, settings?.gates?.[name] ?? (command ? { command } : undefined), top);
  };

  const set = await chosen("test");
  const { suites, leftOut } = set ? { suites: set, leftOut: [] } : await detectSuites(files);
  const inner = new Set(suites.flatMap(({ folder }) => folder ?? []));
  const homes = [top, ...(await Promise.all([...inner].map((folder) => readPackage(files, folder))))];
  const checks: Gate[] = [];
  for (const name of checkNames) checks.push(...((await chosen(name)) ?? (await detectChecks(name, homes, suites))));
  const firstTest = set || suites.length > 0 ? undefined : firstTestCommand(files.paths);
  return {
    gates: [...checks, ...suites],
    ...(leftOut.length > 0 && { leftOut }),
    firstTestGate: firstTest === undefined ? undefined : await gateOf("test", { command: firstTest }, top),
    knownFailures: settings?.knownFailures ?? [],
    carry: settings?.carry ?? [],
    needs: await readNeeds(files, settings),
    setup: settings?.setup ?? (bober?.get("install") || undefined),
    timeoutSeconds: settings?.gateTimeoutSeconds ?? defaultTimeoutSeconds,
    recordProofs: settings?.recordProofs ?? true,
  };
}

function boberCommands(text: string): Map<string, string> | undefined {
  const document = accept(parseJson(text, "bober.config.json"));
  return z.object({ commands: stringEntries }).safeParse(document).data?.commands;
}

/** Undefined where the settings leave a gate to detection. */
async function gatesAsSet(name: GateName, setting: GateSetting, top: Package): Promise<Gate[] | undefined> {
  if (setting === undefined) return undefined;
  const gates: Gate[] = [];
  for (const { name: given, folder = ".", ...choice } of setting === false ? [] : [setting].flat()) {
    const wanted = given ?? (folder === "." ? undefined : folder);
    const suite = gates.some((gate) => gate.suite === wanted) ? `${wanted ?? name} ${gates.length + 1}` : wanted;
    gates.push(await gateOf(name, { ...choice, suite }, folder === "." ? top : await readPackage(top.files, folder)));
  }
  return gates;
}

const checkNames = ["build", "typecheck", "lint"] as const;
const scriptNames = { build: ["build"], typecheck: ["typecheck", "type-check", "check-types"], lint: ["lint"] };

/** The scripts of the project's top and of each suite's folder, but for those that the top's already calls. */
async function detectChecks(name: (typeof checkNames)[number], homes: Package[], suites: Gate[]): Promise<Gate[]> {
  const gates: Gate[] = [];
  for (const home of homes) {
    const { folder, manager, scripts } = home;
    const script = scriptNames[name].find((candidate) => hasScript(scripts, candidate));
    const command = script ? `${manager} run ${script}` : name === "build" ? workspaceCommand(name, home) : undefined;
    if (command === undefined || gates.some((outer) => reaches(outer, folder))) continue;
    const gate = await gateOf(name, { command, suite: folder === "." ? undefined : folder }, home);
    // A workspace with no suite of its own would only check packages that nothing tests, and that may not be installed.
    const isUntested = gate.packages && suites.length > 0 && !suites.some((suite) => suite.folder === gate.folder);
    if (!isUntested) gates.push(gate);
  }
  return gates;
}

/** A manifest says more than a stray source file does. */
function firstTestCommand(paths: string[]): string | undefined {
  const offers = knownRunners().flatMap(({ firstTest }) => firstTest ?? []);
  const manifests = paths.filter((file) => !isCode(file));
  const byManifest = offers.find(({ sign }) => manifests.some((file) => sign.test(file)));
  return (byManifest ?? offers.findLast(({ sign }) => paths.some((file) => sign.test(file))))?.command;
}
