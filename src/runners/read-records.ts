import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import * as z from "zod";
import { packageFile } from "../workspace/package-file.js";
import { relativePath } from "../workspace/project-path.js";
import { explainFailure } from "./explain-failure.js";
import { namePattern } from "./name-pattern.js";
import { parseLine } from "./parse-line.js";
import { pageSchema, readPage } from "./read-page.js";
import type { Invocation, RunnerSetting, TestReport, TestResult } from "./runner.js";
import { mapInnerCommands } from "./shell-commands.js";

/** A line of records.jsonl, which our reporters in assets/runners/ append to. Paths are absolute. */
const recordSchema = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("test"),
    file: z.string().nullish(),
    line: z.number().nullish(),
    column: z.number().optional(),
    suite: z.array(z.string()),
    name: z.string(),
    status: z.enum(["passed", "failed", "skipped"]),
    message: z.string().default(""),
    stack: z.string().default(""),
    passedOnRetry: z.boolean().optional(),
    through: z.enum(["page", "server"]).nullish(),
    milliseconds: z.number().nullish(),
    page: pageSchema.nullish().catch(undefined),
    from: z.number().nullish(),
    to: z.number().nullish(),
  }),
  z.object({ type: z.literal("load_failure"), file: z.string(), message: z.string(), stack: z.string().default("") }),
  // What was opened and never closed was cut short.
  z.object({ type: z.enum(["opened", "closed"]), file: z.string(), at: z.number().optional() }),
  // Unless no test of it is pending: a file may exit on purpose after its last, as under --test-force-exit.
  z.object({ type: z.literal("pending"), file: z.string(), count: z.number() }),
  z.object({ type: z.literal("started") }),
]);

/** Reporters find their input and output beside themselves, so they need no variable that a test would inherit. */
export function installReporter(setting: RunnerSetting, ...assets: string[]): void {
  const { folder, scratch, only, tests, stopsAtFailure = false, testSeconds = null } = setting;
  for (const asset of assets) {
    mkdirSync(path.dirname(path.join(scratch, asset)), { recursive: true });
    copyFileSync(packageFile(`assets/runners/${path.basename(asset)}`), path.join(scratch, asset));
  }
  const names = tests?.map(({ suite, name }) => [...suite, name]);
  const files = only?.map((file) => path.join(folder, file)) ?? null;
  const choice = { files, names: names ?? null, pattern: namePattern(names), stopsAtFailure, testSeconds };
  writeFileSync(path.join(scratch, "choice.json"), JSON.stringify(choice));
}

export async function readRecords({ folder, scratch, stopsAtFailure }: RunnerSetting): Promise<TestReport | undefined> {
  const log = path.join(scratch, "records.jsonl");
  if (!existsSync(log)) return undefined;
  const report: TestReport = { tests: [], loadFailures: [] };
  const sourceFile = (absolute: string) => sourceOf(relativePath(folder, absolute), folder);
  const open = new Set<string>();
  const openedAt = new Map<string | null | undefined, number | undefined>();
  const pending = new Map<string, number>();
  const records = readFileSync(log, "utf8")
    .split("\n")
    .flatMap((line) => parseLine(recordSchema, line) ?? []);
  for (const record of records) {
    if (record.type === "pending") pending.set(record.file, record.count);
    if (record.type === "opened") open.add(record.file);
    if (record.type === "opened") openedAt.set(record.file, record.at);
    if (record.type === "closed" || record.type === "load_failure") open.delete(record.file);
    if (record.type === "load_failure") {
      report.loadFailures.push({ file: sourceFile(record.file), ...explainFailure(record, folder) });
    }
    if (record.type === "test") {
      const { suite, name, status, passedOnRetry, through } = record;
      const file = record.file ? sourceFile(record.file) : undefined;
      const why = status === "failed" ? explainFailure(record, folder) : { output: "" };
      const fullName = [...suite, name].join(" > ");
      const isBuilt = record.file && file !== relativePath(folder, record.file);
      const line = isBuilt ? undefined : (record.line ?? undefined);
      const test = { suite, name, fullName, status, file, line, column: record.column, ...why };
      report.tests.push({
        ...test,
        ...(record.page && readPage(record.page, status)),
        ...(passedOnRetry && { passedOnRetry }),
        ...(through && { through }),
        ...timesOf(record.from ?? openedAt.get(record.file), record.to, record.milliseconds),
      });
    }
  }
  const failedToLoad = new Set(report.loadFailures.map(({ file }) => file));
  const hasStopped = stopsAtFailure && report.tests.some(({ status }) => status === "failed");
  const cutShort = [...open].filter((file) => !hasStopped && (pending.get(file) ?? 1) > 0);
  for (const file of cutShort.map(sourceFile)) {
    const output = `${file} was cut short before its tests ended: look for an endless loop, or code that exits the process`;
    if (!failedToLoad.has(file)) report.loadFailures.push({ file, output, implicated: [] });
  }
  const hasStarted = records.some(({ type }) => type === "started" || type === "test");
  return hasStarted || report.loadFailures.length > 0 ? report : undefined;
}

type Time = number | null | undefined;

export function timesOf(from: Time, to: Time, own?: Time): Pick<TestResult, "milliseconds" | "during"> {
  if (!from || !to) return typeof own === "number" ? { milliseconds: Math.round(own) } : {};
  return { milliseconds: Math.round(own ?? to - from), during: [Math.floor(from), Math.ceil(to)] };
}

const builtFile = /^(.*\/)?(?:dist|build|out|lib)\/(.*)\.([cm]?)js$/;

/** The file that a built test came from, since that is the one a change holds and a repair edits. Else the file itself. */
function sourceOf(file: string, folder: string): string {
  const [, home = "", stem, kind] = builtFile.exec(file) ?? [];
  if (stem === undefined) return file;
  const candidates = [`${home}src/${stem}`, `${home}${stem}`].flatMap((place) =>
    [`${kind}ts`, "tsx", `${kind}js`].map((extension) => `${place}.${extension}`),
  );
  return candidates.find((candidate) => existsSync(path.join(folder, candidate))) ?? file;
}

/** Returns the path of the script that stands in for `-m unittest`. */
export function installPythonReporter(setting: RunnerSetting): string {
  const { root, projectFolder: folder, scratch } = setting;
  installReporter(
    setting,
    "specproof_python.py",
    "specproof_pytest.py",
    "specproof_pages.py",
    "specproof_unittest.py",
    "specproof_django.py",
  );
  writeFileSync(path.join(scratch, "places.json"), JSON.stringify({ root, folder }));
  return path.join(scratch, "specproof_unittest.py");
}

/** Also where the script sets a PYTHONPATH of its own. */
export function onPythonPath({ script, env }: Invocation, scratch: string): Invocation {
  const setsPath = (word: string): boolean => word.startsWith("PYTHONPATH=");
  const extend = (word: string): string => (setsPath(word) ? `${word}:${quote([scratch])}` : word);
  return {
    script: mapInnerCommands(script, (words) => (words.some(setsPath) ? words.map(extend).join(" ") : undefined)),
    env: { ...env, PYTHONPATH: [env.PYTHONPATH, scratch].filter(Boolean).join(path.delimiter) },
  };
}

/** Puts our script for a program first on PATH, where it also meets a call from make or a shell script. */
export function installStandIn(program: string, { script, env }: Invocation, scratch: string): Invocation {
  copyFileSync(packageFile(`assets/runners/${program}.sh`), path.join(scratch, program));
  chmodSync(path.join(scratch, program), 0o755);
  return { script, env: { ...env, PATH: [scratch, env.PATH].join(path.delimiter) } };
}
