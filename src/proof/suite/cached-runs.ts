import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import path from "node:path";
import { isEnvFile } from "../../environment/settings/env-file.js";
import { hashOf } from "../../formats/hash-of.js";
import { projectCacheFolder } from "../../workspace/cache-folder.js";
import { git, locateRepository } from "../../workspace/git.js";
import { namesIn } from "../../workspace/lock.js";
import { packageVersion } from "../../workspace/package-file.js";
import { virtualenvsIn } from "../../workspace/virtualenv.js";
import { writeAtomically } from "../../workspace/write-atomically.js";
import type { GateRun, Rules } from "../gates/gate.js";
import { isKnownFailure } from "./tests-named.js";
import { type CopySetting, withCopy } from "./with-copy.js";

interface Entry {
  runs: GateRun[];
  /** A failure may be the machine's, and mended by the next command. So it holds only for the process that saw it. */
  onlyFor?: string;
}

export interface Lookup {
  trustFailures?: boolean;
  /** Run afresh, with this tree's dependencies. */
  installFor?: string;
  /** Lint and type checks are wanted only if their results are at hand. */
  sparesChecks?: boolean;
  onMiss?(): void;
}

const formatVersion = 3;
const thisProcess = randomUUID();
const keptMilliseconds = 14 * 24 * 60 * 60 * 1000;

/** Every gate on a revision: from the cache if this tree has been run under these rules, else from a fresh copy. */
export async function cachedRuns(setting: CopySetting, revision: string, lookup: Lookup = {}): Promise<GateRun[]> {
  const { installFor, sparesChecks, onMiss } = lookup;
  const known = installFor ? undefined : await findRuns(setting, revision, lookup);
  if (known) return known;
  onMiss?.();
  const wanted = sparesChecks ? withoutChecks(setting) : setting;
  const runs = await withCopy(wanted, { tree: revision, installFor }, (copy) => copy.run({ retry: true }));
  await storeRuns(wanted, revision, runs);
  return runs;
}

export async function findRuns(
  setting: CopySetting,
  revision: string,
  { trustFailures = true, sparesChecks }: Lookup,
): Promise<GateRun[] | undefined> {
  if (setting.rules.gates.length === 0) return [];
  const entry = readEntry(await entryFile(setting, revision));
  if (entry && (entry.onlyFor === undefined || (trustFailures && entry.onlyFor === thisProcess))) return entry.runs;
  return sparesChecks ? findRuns(withoutChecks(setting), revision, { trustFailures }) : undefined;
}

function withoutChecks(setting: CopySetting): CopySetting {
  const gates = setting.rules.gates.filter(({ name }) => name === "build" || name === "test");
  return { ...setting, rules: { ...setting.rules, gates } };
}

/** Keeps a whole run, so that a verified tree is not run again when it becomes a base. */
export async function storeRuns(setting: CopySetting, revision: string, runs: GateRun[]): Promise<void> {
  const file = await entryFile(setting, revision);
  const isSettled = ({ outcome, tests = [], loadFailures }: GateRun): boolean => {
    const failed = tests.filter(({ status }) => status === "failed");
    const known = failed.length > 0 && failed.every((test) => isKnownFailure(test, setting.rules.knownFailures));
    return outcome === "passed" || (outcome === "failed" && known && loadFailures.length === 0);
  };
  const entry: Entry = {
    runs,
    onlyFor: runs.every((run) => isSettled(run) || isFailedGuess(run, setting.rules)) ? undefined : thisProcess,
  };
  writeAtomically(file, JSON.stringify(entry), 0o600);
  for (const name of readdirSync(path.dirname(file))) {
    const other = path.join(path.dirname(file), name);
    if (modifiedAt(other, Date.now()) < Date.now() - keptMilliseconds) rmSync(other, { force: true });
  }
}

/** The run of a command that was only taken for the project's migrations. It is among the runs only if it failed. */
export function isFailedGuess({ gate }: GateRun, { needs }: Rules): boolean {
  return gate.name === "build" && needs.prepare.some(({ command, detected }) => detected && command === gate.command);
}

async function entryFile(
  { root, rules, sandbox, offline = false, passEnv = [], allowNet = [], allowRead = [], byModel }: CopySetting,
  revision: string,
): Promise<string> {
  const tree = await listWithoutRecords(root, revision);
  const homes = new Set([root, ...rules.gates.map(({ folder = "." }) => path.join(root, folder))]);
  const installed = [...homes].flatMap((home) =>
    ["node_modules", ...virtualenvsIn(home), ...namesIn(home).filter(isEnvFile)].map((name) =>
      modifiedAt(path.join(home, name), 0),
    ),
  );
  const machine = [
    formatVersion,
    packageVersion(),
    process.version,
    sandbox,
    offline,
    passEnv,
    allowNet,
    allowRead,
    installed,
    Boolean(byModel && rules.carry.length > 0),
  ];
  const key = hashOf(JSON.stringify([tree, rules.gates, rules.carry, rules.setup, rules.needs, machine]));
  return path.join(projectCacheFolder(root, "gate-runs"), `${key}.json`);
}

/** Tells trees apart by all but .bober, to which a landing adds its record after the gates have run. */
async function listWithoutRecords(root: string, revision: string): Promise<string[]> {
  const { prefix } = await locateRepository(root);
  const folders = [...prefix.matchAll(/\//g)].map(({ index }) => prefix.slice(0, index + 1));
  const listed = await git(root, ["ls-tree", "-z", "--full-tree", revision, "--", ".", ...folders]);
  return listed.split("\0").filter((entry) => !entry.endsWith(`\t${prefix}.bober`));
}

function modifiedAt(file: string, ifAbsent: number): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? ifAbsent;
}

function readEntry(file: string): Entry | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}
