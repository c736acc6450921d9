import { writeFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import { projectCacheFolder } from "../workspace/cache-folder.js";
import { relativePath } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { explainFailure, projectFile } from "./explain-failure.js";
import { parseLine } from "./parse-line.js";
import { installStandIn } from "./read-records.js";
import type { LoadFailure, Runner, RunnerSetting, TestReport, TestResult } from "./runner.js";

type Place = Pick<TestResult, "suite" | "name" | "file" | "line">;

/** A file does not name a Cargo target, so a run for some files runs everything and reports on those. */
export const cargoTest: Runner = {
  name: "cargo",
  seesThroughWrappers: true,
  async detect({ paths, read }) {
    if (!paths.includes("Cargo.toml")) return undefined;
    return /^[ \t]*\[workspace[\].]/m.test((await read("Cargo.toml")) ?? "") ? "cargo test --workspace" : "cargo test";
  },
  recognises: (words) => /(^| )cargo (\+\S+ )?test( |$)/.test(words.join(" ")),
  instrument(invocation, { root, projectFolder, scratch }) {
    const shared = projectFolder === root ? "" : projectCacheFolder(root, "tool-caches", "cargo-target");
    writeFileSync(path.join(scratch, "target"), shared);
    return installStandIn("cargo", invocation, scratch);
  },
  readReport: async (setting) =>
    reportOfCargo(parseCargoOutput(readBytes(setting.scratch, "output")?.toString() ?? ""), setting),
};

export function reportOfCargo(
  { build, suites }: { build: string; suites: CargoSuite[] },
  { folder, only }: RunnerSetting,
): TestReport | undefined {
  const unbuilt = compileFailures(build, folder);
  if (suites.length + unbuilt.length === 0) return undefined;
  const wanted = only && new Set(only);
  const tests = suites.flatMap((suite) => testsOf(suite, folder));
  const crashed = suites.flatMap(({ source = "Cargo.toml", cutShort }) => {
    if (cutShort === undefined) return [];
    const why = explain(`the test program ended before its tests did\n${cutShort}`, folder);
    return [{ file: relativePath(folder, path.resolve(folder, source)), ...why }];
  });
  return {
    tests: tests.filter(({ file }) => !wanted || !file || wanted.has(file)),
    loadFailures: [...unbuilt, ...crashed],
  };
}

function compileFailures(build: string, folder: string): LoadFailure[] {
  const errors = new Map<string, string>();
  for (const message of build.split(/^(?=error|warning| +Compiling )/m)) {
    const file = message.startsWith("error") && projectFile(/--> (.+?):\d/.exec(message)?.[1] ?? "", folder);
    if (file && !errors.has(file)) errors.set(file, message);
  }
  return [...errors].map(([file, message]) => ({ file, ...explain(message, folder) }));
}

function explain(text: string, folder: string) {
  const message = text.replace(/^(thread '[^']*') \(\d+\)/gm, "$1");
  const frames = [...message.matchAll(/(?:panicked at|-->|',) ([^:'\n]{1,500}\.rs:\d+)/g)].map(([, frame]) => frame);
  return explainFailure({ message, stack: frames.join("\n") }, folder);
}

function testsOf({ source, tests }: CargoSuite, folder: string): TestResult[] {
  const lines = new Map<string, Map<string, number>>();
  const linesIn = (file: string) => lines.get(file) ?? lines.set(file, functionLines(folder, file)).get(file);
  const results = tests.map(({ name, status, output }): TestResult => {
    const place = source === undefined ? docTestPlace(name, folder) : testPlace(name, source, folder);
    const line = place.line ?? (place.file ? linesIn(place.file)?.get(place.name) : undefined);
    const why = status === "failed" ? explain(output, folder) : { output: "" };
    return { ...place, line, fullName: [...place.suite, place.name].join(" > "), status, ...why };
  });
  // Tests end in any order, and the examples of one item are told apart only by theirs.
  return results.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

/** From `src/lib.rs - cart::total (line 3)`. The line is no part of the name, since any edit above moves it. */
function docTestPlace(title: string, folder: string): Place {
  const [, file = "", item = "", line] = /^(.+?) - (.*)\(line (\d+)\)$/.exec(title.slice(0, 1000)) ?? [];
  const name = item.trim() || file || title;
  return { suite: ["doc"], name, file: projectFile(file, folder), line: Number(line) || undefined };
}

/** The file of the innermost module that has one. */
function testPlace(title: string, source: string, folder: string): Place {
  const suite = title.split("::");
  const name = suite.pop() ?? title;
  const modules = suite.map((_, depth) => path.join(path.dirname(source), ...suite.slice(0, depth + 1)));
  const files = [source, ...modules.flatMap((module) => [`${module}.rs`, `${module}/mod.rs`])];
  return { suite, name, file: files.flatMap((file) => projectFile(file, folder) ?? []).at(-1) };
}

function functionLines(folder: string, file: string): Map<string, number> {
  const lines = (readBytes(folder, file)?.toString() ?? "").split("\n");
  return new Map(lines.map((text, index) => [/\bfn (\w+)/.exec(text)?.[1] ?? "", index + 1]));
}

type CargoTest = Pick<TestResult, "name" | "status" | "output">;

/** One test program, or the doc tests of one crate. */
export interface CargoSuite {
  /** The absolute path of the crate's root file. Doc tests have none. */
  source?: string;
  tests: CargoTest[];
  /** What it printed, if it crashed or exited before its tests ended. */
  cutShort?: string;
}

const artifactSchema = z.object({ executable: z.string(), target: z.object({ src_path: z.string() }) });
const statuses = new Map<string | undefined, CargoTest["status"]>([
  ["ok", "passed"],
  ["FAILED", "failed"],
  ["ignored", "skipped"],
]);
const maxOutput = 20_000;

/** Reads `cargo test`, whose results have no JSON on the stable toolchain. `build` is what came before any test. */
export function parseCargoOutput(text: string): { build: string; suites: CargoSuite[] } {
  const sources = new Map<string, string>();
  const build: string[] = [];
  const sections: { source?: string; lines: string[] }[] = [];
  for (const line of text.split("\n")) {
    if (line.startsWith('{"reason"')) {
      const artifact = parseLine(artifactSchema, line);
      if (artifact) sources.set(programOf(artifact.executable), artifact.target.src_path);
      continue;
    }
    const source = line.startsWith("     Running ") ? sources.get(programOf(line.slice(0, -1))) : undefined;
    if (source !== undefined || line.startsWith("   Doc-tests ")) sections.push({ source, lines: [] });
    else (sections.at(-1)?.lines ?? build).push(line);
  }
  return { build: build.join("\n"), suites: sections.map(({ source, lines }) => ({ source, ...readSuite(lines) })) };
}

function readSuite(lines: string[]): Omit<CargoSuite, "source"> {
  const tests = new Map<string, CargoTest>();
  let isRunning = false;
  let hasEnded = true;
  let undecided: CargoTest | undefined;
  let quoted: CargoTest | undefined;
  for (const line of lines) {
    if (hasEnded && /^running \d+ tests?$/.test(line)) [isRunning, hasEnded] = [true, false];
    else if (line.startsWith("test result: ")) [isRunning, hasEnded, quoted] = [false, true, undefined];
    else if (line === "failures:" || line === "successes:") [isRunning, quoted] = [false, undefined];
    else if (isRunning) {
      // On one thread, whatever a test's child process prints comes between its name and its result.
      const end = line.startsWith("test ") ? line.indexOf(" ... ") : -1;
      if (end >= 0) {
        const name = line.slice("test ".length, end).replace(/ - (should panic|compile fail|compile)$/, "");
        undecided = { name, status: "failed", output: "" };
        tests.set(name, undecided);
      }
      const status = statuses.get((end < 0 ? line : line.slice(end + " ... ".length)).split(",", 1)[0]);
      if (undecided && status) [undecided.status, undecided] = [status, undefined];
    } else if (line.startsWith("---- ")) quoted = tests.get(line.slice("---- ".length, -" stdout ----".length));
    else if (quoted && quoted.output.length < maxOutput && !line.startsWith("note: run with `RUST_BACKTRACE")) {
      quoted.output += `${line}\n`;
    }
  }
  return { tests: [...tests.values()], cutShort: hasEnded ? undefined : lines.join("\n").slice(-maxOutput) };
}

function programOf(file: string): string {
  return file.slice(file.lastIndexOf("/") + 1);
}
