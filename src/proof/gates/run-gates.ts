import { existsSync, mkdtempSync } from "node:fs";
import path from "node:path";
import { type Environment, placeOf, withEnvironment } from "../../environment/environment.js";
import { commandNotFound } from "../../environment/sandbox/sandbox.js";
import { clearNetwork, inTurn } from "../../environment/shared-network.js";
import { watchConnections } from "../../environment/watch-connections.js";
import { filesNamedIn, localise, projectFile } from "../../runners/explain-failure.js";
import { knownRunners, runnerNamed } from "../../runners/index.js";
import type { Gate, TestReport, TestResult } from "../../runners/runner.js";
import { innerCommandsOf, mapCommands } from "../../runners/shell-commands.js";
import { folderFiles } from "../../workspace/project-files.js";
import { isWithin } from "../../workspace/project-path.js";
import { isKnownFailure } from "../suite/tests-named.js";
import { expandWorkspaces } from "./expand-workspaces.js";
import { filesOf, type GateRun, type GateRunOptions, type Rules, ranNoTest, testRunOf } from "./gate.js";
import { inVirtualenv } from "./launchers.js";
import { readWorkspace } from "./read-workspace.js";
import { splitBySuite, suitesOf } from "./suites.js";

/** Runs every gate, also after one has failed, so that the tests always have their say. */
export async function runGates(folder: string, rules: Rules, asked: GateRunOptions): Promise<GateRun[]> {
  const only = asked.only ?? (asked.tests && filesOf(asked.tests));
  const options = { ...asked, only };
  const shares = only && splitBySuite(suitesOf(rules), only, folder);
  const wanted = shares ? rules.gates.filter((gate) => isNeededFor([...shares.keys()], gate)) : rules.gates;
  const runs: GateRun[] = [];
  for (const run of await runAfresh(folder, { ...rules, gates: wanted }, options)) {
    const judged = shares ? judgeByTests(run) : run;
    runs.push(options.retry ? await retryFailures(judged, folder, rules, options) : judged);
  }
  // Two suites may be offered a file that only one of them collects.
  const ran = new Set(runs.flatMap((run) => (ranNoTest(run) ? [] : (shares?.get(run.gate) ?? []))));
  const isIdle = (run: GateRun): boolean =>
    ranNoTest(run) && shares?.get(run.gate)?.every((file) => ran.has(file)) === true;
  return ran.size > 0 ? runs.filter((run) => !isIdle(run)) : runs;
}

/** A suite may use what is built above its folder or below it, as a server embeds its pages. */
function isNeededFor(suites: readonly Gate[], gate: Gate): boolean {
  const isNear = ({ folder = "." }: Gate): boolean =>
    isWithin(folder, gate.folder ?? ".") || isWithin(gate.folder, folder);
  return suites.includes(gate) || (gate.name === "build" && (gate.folder === undefined || suites.some(isNear)));
}

/** Runs gates in a new environment. Its databases are migrated after the build, which migrations may need. */
async function runAfresh(folder: string, rules: Rules, options: GateRunOptions): Promise<GateRun[]> {
  if (rules.gates.length === 0) return [];
  const place = await placeOf({ ...options, folder });
  const shares = options.only && splitBySuite(suitesOf(rules), options.only, folder);
  return inTurn(place, async () => {
    await clearNetwork(place);
    return withEnvironment({ ...place, rules }, async (environment) => {
      const runs: GateRun[] = [];
      for (const gate of rules.gates) {
        if (gate.name === "test" && !testRunOf(runs)) runs.push(...(await runMigrations(environment, rules, options)));
        const only = shares && (shares.get(gate) ?? []).map((file) => path.posix.relative(gate.folder ?? ".", file));
        const isWatched = gate.name === "test" && options.setUp?.serves && place.ownNetwork;
        const reached = isWatched ? await watchConnections(environment) : undefined;
        const run = placeInProject(
          await runGate(environment, gate, rules.timeoutSeconds, { ...options, only }),
          folder,
        );
        runs.push(reached ? { ...run, reachedServer: await reached() } : run);
        if (options.stopsAtFailure && runs.at(-1)?.tests?.some(({ status }) => status === "failed")) break;
      }
      return runs;
    });
  });
}

/** Readies an environment's databases. Gives the runs of the commands that failed. */
export async function runMigrations(
  environment: Environment,
  rules: Rules,
  options: Omit<GateRunOptions, "root">,
): Promise<GateRun[]> {
  const failed: GateRun[] = [];
  for (const { command, folder: cwd } of environment.prepare) {
    options.onGate?.(command);
    const env = variablesFor(environment, cwd, options);
    const script = inVirtualenv(command, env.VIRTUAL_ENV, environment.folder);
    const ended = await environment.exec(script, { cwd, env, timeoutSeconds: rules.timeoutSeconds });
    if (ended.exitCode === 0) continue;
    const output = localise(ended.output, environment.folder);
    const gate = { name: "build", command, script: command } as const;
    const found = { implicated: filesNamedIn(output, environment.folder), cause: environment.explain(output) };
    failed.push({ gate, outcome: "failed", output, milliseconds: 0, loadFailures: [], ...found });
  }
  return failed;
}

/** Part of a suite can miss a coverage threshold, so its exit code says less than its tests do. */
function judgeByTests(run: GateRun): GateRun {
  const { outcome, tests = [], loadFailures } = run;
  const allHold = tests.length > 0 && loadFailures.length === 0 && tests.every(({ status }) => status !== "failed");
  return outcome === "failed" && allHold ? { ...run, outcome: "passed", implicated: [] } : run;
}

async function retryFailures(first: GateRun, folder: string, rules: Rules, options: GateRunOptions): Promise<GateRun> {
  const isNewFailure = (test: TestResult) => test.status === "failed" && !isKnownFailure(test, rules.knownFailures);
  const failed = first.tests?.filter(isNewFailure) ?? [];
  if (first.outcome !== "failed" || first.cause?.isLack || first.loadFailures.length > 0 || failed.length === 0)
    return first;

  const files = failed.flatMap(({ file }) => file ?? []);
  const only = files.length === failed.length ? [...new Set(files)] : options.only;
  const again = async (only: string[] | undefined): Promise<GateRun> =>
    (await runAfresh(folder, { ...rules, gates: [first.gate] }, { ...options, only })).at(-1) ?? first;
  const second = await again(only);
  const passed = new Set(second.tests?.filter(({ status }) => status === "passed").map(keyOf));
  if (second.tests?.some(isNewFailure) || !failed.every((test) => passed.has(keyOf(test)))) return first;

  // In `a && b`, the failure in a kept b from running at all.
  const isChain = first.gate.packages !== undefined || innerCommandsOf(first.gate.script).length > 1;
  const whole = isChain ? await again(options.only) : first;
  if (isChain && whole.tests?.some(isNewFailure)) return whole;
  const flaky = new Set(failed.map(keyOf));
  const tests = whole.tests?.map((test): TestResult => {
    return flaky.has(keyOf(test))
      ? { ...test, status: "passed", output: "", implicated: [], passedOnRetry: true }
      : test;
  });
  return isChain ? { ...whole, tests } : judgeByTests({ ...first, tests });
}

function keyOf({ file, fullName }: TestResult): string {
  return `${file}\0${fullName}`;
}

/** One run of one gate, with its runner's adapter around it. Its paths, in and out, start at the gate's folder. */
async function runGate(
  environment: Environment,
  gate: Gate,
  timeoutSeconds: number,
  options: GateRunOptions,
): Promise<GateRun> {
  const folder = path.join(environment.folder, gate.folder ?? "");
  if (!existsSync(folder)) {
    const output = `there is no folder ${gate.folder}. If it was moved or removed on purpose, add --allow-gate-changes`;
    return { gate, outcome: "failed", output, implicated: [], milliseconds: 0, loadFailures: [] };
  }
  const scratch = mkdtempSync(path.join(environment.scratch, "gate-"));
  const runner = runnerNamed(gate.runner);
  const { root, only, stopsAtFailure, testSeconds, suiteSeconds = timeoutSeconds } = options;
  const tests = only && chosenIn(gate, only, options.tests);
  const setting = {
    gate,
    root,
    projectFolder: environment.folder,
    folder,
    scratch,
    only,
    tests,
    stopsAtFailure,
    testSeconds,
  };
  const script = await scriptIn(folder, gate, options);
  const env = variablesFor(environment, gate.folder, options);
  const plain = { script: inVirtualenv(script, env.VIRTUAL_ENV, environment.folder), env };
  const adapters = knownRunners().filter((one) => one === runner || (one.sharesRecords && runner?.sharesRecords));
  const invocation = adapters.reduce((so, adapter) => adapter.instrument(so, setting), plain);

  options.onGate?.(gate.command);
  const started = performance.now();
  const ended = await environment.exec(invocation.script, {
    cwd: gate.folder,
    env: invocation.env,
    timeoutSeconds: gate.name === "test" ? Math.min(suiteSeconds, timeoutSeconds) : timeoutSeconds,
    memoryMb: options.memoryMb,
  });
  const milliseconds = Math.round(performance.now() - started);

  const output = localise(ended.output, folder);
  const whole = await runner?.readReport(setting, output);
  const report = whole && tests ? withoutUnchosen(whole, tests) : whole;
  const missing = report === undefined && (ended.exitCode === commandNotFound || runner?.notInstalled?.test(output));
  const failure = ended.timedOut ? "timed_out" : missing ? "missing" : "failed";
  const outcome = ended.exitCode === 0 ? "passed" : failure;
  const implicated = outcome === "passed" ? [] : filesNamedIn(output, folder);
  const said = [...(report?.tests ?? []), ...(report?.loadFailures ?? [])].map((one) => one.output);
  const cause = outcome === "passed" ? undefined : environment.explain([output, ...said].join("\n"));
  return { gate, outcome, output, implicated, milliseconds, peakMb: ended.peakMb, cause, loadFailures: [], ...report };
}

function variablesFor(
  environment: Environment,
  cwd: string | undefined,
  { keepsBytecode }: Pick<GateRunOptions, "keepsBytecode">,
): NodeJS.ProcessEnv {
  return { ...environment.variablesIn(cwd), ...(keepsBytecode && { PYTHONDONTWRITEBYTECODE: "" }) };
}

/** The tests that lie in a suite's share of the files, with paths that start at its folder. */
function chosenIn({ folder = "." }: Gate, only: string[], tests: GateRunOptions["tests"]): TestResult[] | undefined {
  const files = new Set(only);
  if (!tests || !filesOf(tests)) return undefined;
  return tests
    .map((test) => ({ ...test, file: path.posix.relative(folder, test.file ?? "") }))
    .filter(({ file }) => files.has(file));
}

/** Some runners call a test skipped that they were told to leave out. */
function withoutUnchosen(report: TestReport, chosen: TestResult[]): TestReport {
  const keys = new Set(chosen.map(keyOf));
  return { ...report, tests: report.tests.filter((test) => test.status !== "skipped" || keys.has(keyOf(test))) };
}

async function scriptIn(folder: string, { script, packages }: Gate, { only }: GateRunOptions): Promise<string> {
  const whole = packages ? expandWorkspaces(script, await readWorkspace(folderFiles(folder)), packages).script : script;
  return only === undefined ? whole : spareTests(whole);
}

const linter = /^(npx )?(eslint|xo|standard|semistandard|ts-standard|biome|prettier|oxlint|jshint|tslint|tsd)( |$)/;
const compiler = /^(npx )?(vue-)?tsc( |$)/;

/**
 * For a run of some tests only. Old code under new tests need not pass a linter or the type checker, and in
 * `eslint . && tsc && jest` either would keep the tests from running. tsc writes its output despite type errors.
 */
function spareTests(script: string): string {
  return mapCommands(script, (words) => {
    const command = words.join(" ");
    if (linter.test(command)) return ":";
    if (!compiler.test(command)) return undefined;
    return words.includes("--noEmit") ? ":" : `{ ${command}\n:\n}`;
  });
}

/** A run that was read in its suite's folder, with every path starting at the project's top. */
function placeInProject(run: GateRun, projectFolder: string): GateRun {
  const { folder, suite } = run.gate;
  const tests = suite === undefined ? run.tests : run.tests?.map((test) => ({ ...test, ranIn: suite }));
  if (folder === undefined) return { ...run, tests };

  const home = path.join(projectFolder, folder);
  const place = (file: string): string => path.posix.join(folder, file);
  const placeWord = (word: string): string => (!path.isAbsolute(word) && projectFile(word, home) ? place(word) : word);
  const explain = ({ output, implicated }: { output: string; implicated?: string[] }) => {
    // What lies beside the suite's folder is still named by its absolute path.
    const text = localise(output.replace(/(?<![^\s([])[\w./@-]+\.\w{1,10}(?![^\s:,)\]])/g, placeWord), projectFolder);
    const named = implicated && output.includes(projectFolder) ? filesNamedIn(text, projectFolder) : [];
    return { output: text, implicated: [...new Set([...(implicated ?? []).map(place), ...named])] };
  };
  return {
    ...run,
    ...explain(run),
    tests: tests?.map((test) => ({ ...test, file: test.file && place(test.file), ...(test.output && explain(test)) })),
    loadFailures: run.loadFailures.map((failure) => ({ file: place(failure.file), ...explain(failure) })),
  };
}
