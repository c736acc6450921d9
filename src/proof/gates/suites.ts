import { lstatSync, readFileSync } from "node:fs";
import path from "node:path";
import { gateNames } from "../../formats/verdict.js";
import { isTestFile, languageOf } from "../../languages/index.js";
import { languageRunBy, runnersIn } from "../../runners/index.js";
import { isForPlaywright, playwright } from "../../runners/playwright.js";
import type { Gate } from "../../runners/runner.js";
import { isWithin } from "../../workspace/project-path.js";
import { sameGate } from "./gate.js";
import { withoutMissingLaunchers } from "./launchers.js";
import { changeTo } from "./read-package.js";

const notProjects =
  /(^|\/)(\.[^/]+|_*(examples?|samples?|demos?|(test[-_]?)?fixtures?|mocks|tests?|testdata)_*|docs?|documentation|website|vendor(ed)?|third[-_]?party|node_modules|(project[-_])?templates|bench(marks?)?|playgrounds?|scripts|tools|[^/]*\{\{[^/]*)\//i;

/** Whether a file lies in examples, fixtures, docs, scripts or vendored code, and not in the product. */
export function isBesideProduct(file: string): boolean {
  return notProjects.test(file);
}

export function suitesOf({ gates }: { gates: readonly Gate[] }): Gate[] {
  return gates.filter(({ name }) => name === "test");
}

/** The languages whose tests a suite runs. Undefined when it may be any. */
export function languagesOf({ runner, script, packages = {} }: Gate): string[] | undefined {
  if (languageRunBy(runner) === undefined) return undefined;
  const started = runnersIn([script, ...Object.values(packages)].join("\n")).map(({ name }) => name);
  return [runner, ...started].flatMap((name) => languageRunBy(name) ?? []);
}

const runBy = new Map(Object.entries({ vue: "js", svelte: "js", kt: "java", rb: "ruby", php: "php", cs: "c#" }));

/** Whether a file is in a suite's folder, and in no language but one that it runs. C may be built into any. */
export function mayRun(suite: Gate, file: string): boolean {
  const language = languageOf(file)?.name ?? runBy.get(file.slice(file.lastIndexOf(".") + 1));
  return isWithin(suite.folder, file) && (language === undefined || (languagesOf(suite)?.includes(language) ?? true));
}

export function hasTestFile(suite: Gate, files: readonly string[]): boolean {
  return files.some((file) => isTestFile(file) && (languageOf(file) || !languagesOf(suite)) && mayRun(suite, file));
}

/** Each suite's share of some test files, which lie in `top`. A project's only suite takes them all. */
export function splitBySuite(suites: readonly Gate[], files: readonly string[], top: string): Map<Gate, string[]> {
  if (suites.length === 1) return new Map(suites.map((suite) => [suite, [...files]]));
  const shares = new Map<Gate, string[]>();
  for (const file of files) {
    const takers = byFramework(
      suites.filter((suite) => mayRun(suite, file)),
      path.join(top, file),
    );
    // A compiler stops at the next module's manifest. Other runners may collect what lies below it.
    const hasInner = ({ folder }: Gate): boolean =>
      takers.some((other) => other.folder !== folder && isWithin(folder, other.folder ?? "."));
    for (const suite of takers.filter((one) => !(languageOf(file)?.oldCode?.compiles && hasInner(one)))) {
      shares.set(suite, [...(shares.get(suite) ?? []), file]);
    }
  }
  return shares;
}

/** Browser tests share their folder and their language with others, and are slow to start for nothing. */
function byFramework(suites: Gate[], file: string): Gate[] {
  const browsers = suites.filter(({ runner }) => runner === playwright.name);
  if (browsers.length === 0) return suites;
  const isTheirs = isForPlaywright(
    lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readFileSync(file, "utf8") : "",
  );
  return isTheirs === undefined ? suites : suites.filter((suite) => browsers.includes(suite) === isTheirs);
}

/** Finds each gate again among another revision's. Names do not decide, since detection gives them by what else there is. */
export function pairGates(gates: readonly Gate[], others: readonly Gate[]): Map<Gate, Gate> {
  const pairs = new Map<Gate, Gate>();
  const likenesses: ((one: Gate, other: Gate) => boolean)[] = [
    sameGate,
    (one, other) => one.command === other.command,
    (one, other) => languageRunBy(one.runner) === languageRunBy(other.runner),
    () => true,
  ];
  for (const isLike of likenesses) {
    for (const gate of gates.filter((one) => !pairs.has(one))) {
      const taken = new Set(pairs.values());
      const twin = others.find(
        (other) => !taken.has(other) && other.name === gate.name && other.folder === gate.folder && isLike(gate, other),
      );
      if (twin) pairs.set(gate, twin);
    }
  }
  return pairs;
}

/** `gates`, and those of `offered` that it lacks, in the order in which they run. */
export function withAddedGates(gates: readonly Gate[], offered: readonly Gate[]): Gate[] {
  const known = new Set(pairGates(gates, offered).values());
  const all = [...gates, ...offered.filter((gate) => !known.has(gate))];
  return gateNames.flatMap((name) => all.filter((gate) => gate.name === name));
}

/** The test commands of all suites, one a line. Each can be typed at the project's top. */
export function testCommandOf(rules: { gates: readonly Gate[]; firstTestGate?: Gate }): string | undefined {
  const commands = suitesOf(rules).map(({ command }) => withoutMissingLaunchers(command));
  return commands.join("\n") || rules.firstTestGate?.command;
}

type WrittenGate = string | { name?: string; folder?: string; command: string }[];

/** Gates as `gates` in specproof.yaml has them. */
export function settingsOf(gates: readonly Gate[]): Record<string, WrittenGate> {
  const written = (own: Gate[]): WrittenGate => {
    const [first] = own;
    if (first && own.length === 1 && first.folder === undefined) return first.command;
    return own.map(({ suite, folder, command }) => ({
      ...(suite !== folder && { name: suite }),
      ...(folder !== undefined && { folder }),
      command: command.slice(changeTo(folder).length),
    }));
  };
  return Object.fromEntries(gates.map(({ name }) => [name, written(gates.filter((gate) => gate.name === name))]));
}
