import { existsSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import * as z from "zod";
import type { ProjectFiles } from "../workspace/project-files.js";
import { pathInside } from "../workspace/project-path.js";
import { readBytes } from "../workspace/read-text.js";
import { explainFailure } from "./explain-failure.js";
import { namePattern } from "./name-pattern.js";
import { parseLine } from "./parse-line.js";
import { installStandIn, timesOf } from "./read-records.js";
import type { Runner, TestReport, TestResult } from "./runner.js";

export const goTest: Runner = {
  name: "go",
  seesThroughWrappers: true,
  // Packages that share a database run one at a time.
  neededOptions: /(?<= )-p[= ]1(?= |$)/g,
  buildsUntestedCode: true,
  async detect({ paths, read }) {
    const work = paths.includes("go.work") ? await read("go.work") : undefined;
    const modules = work?.matchAll(/^[ \t]*(?:use[ \t(]+)?(\.(?:\/[\w./-]+)?)[ \t\r)]*(?:\/\/.*)?$/gm);
    const patterns = [...(modules ?? [])].map(([, folder]) => `${folder}/...`.replace("//", "/"));
    if (patterns.length === 0 && !paths.includes("go.mod")) return undefined;
    return ["go test", ...(await neededTags({ paths, read })), ...(patterns.length > 0 ? patterns : ["./..."])].join(
      " ",
    );
  },
  recognises: (words) => words.some((word, index) => word === "go" && words[index + 1] === "test"),
  instrument(invocation, { folder, scratch, only = [], tests, stopsAtFailure }) {
    const suites = only.filter((file) => file.endsWith("_test.go") && !/(^|\/)testdata\//.test(file));
    const packages = new Set(suites.map((file) => path.join(folder, path.dirname(file))).filter(existsSync));
    writeFileSync(path.join(scratch, "packages"), [...packages].map((one) => `${one}\n`).join(""));
    writeFileSync(path.join(scratch, "folder"), folder);
    // A subtest's name would have to be matched level by level, so its whole function runs.
    const functions = tests?.map(({ file = "", suite, name }) => {
      const parts = [...suite, name].slice(path.dirname(file) === "." ? 0 : 1);
      return parts.slice(0, 1);
    });
    const pattern = namePattern(functions);
    const flags = [...(pattern ? [`-run=${pattern}`, "-vet=off"] : []), ...(stopsAtFailure ? ["-failfast"] : [])];
    writeFileSync(path.join(scratch, "flags"), flags.map((flag) => `${flag}\n`).join(""));
    return installStandIn("go", invocation, scratch);
  },
  async readReport({ folder, scratch, only }) {
    const packages = parseGoEvents(readBytes(scratch, "output")?.toString() ?? "");
    if (packages.length === 0) return undefined;
    const modules = (readBytes(scratch, "modules")?.toString() ?? "").split("\n");
    const reports = packages.map((one) => reportOf(one, homeOf(one.name, modules, folder), folder));
    const wanted = only && new Set(only);
    return {
      tests: reports.flatMap(({ tests }) => tests).filter(({ file }) => !wanted || !file || wanted.has(file)),
      loadFailures: reports.flatMap(({ loadFailures }) => loadFailures),
    };
  },
};

const chosenByGo = /^(ignore|cgo|race|unix|linux|darwin|windows|js|wasm|amd64|arm64)$/;
const filesToRead = 20;

/** Where every test file is behind a build tag, plain `go test` would run nothing. */
async function neededTags({ paths, read }: ProjectFiles): Promise<string[]> {
  const tags = new Set<string>();
  for (const file of paths.filter((one) => one.endsWith("_test.go")).slice(0, filesToRead)) {
    const tag = /^\/\/(?:go:build| \+build) (\w+)\s*$/m.exec((await read(file).catch(() => "")) ?? "")?.[1];
    if (tag === undefined || chosenByGo.test(tag)) return [];
    tags.add(tag);
  }
  return tags.size > 0 ? [`-tags=${[...tags].join(",")}`] : [];
}

/** A package's folder in the project, from lines of `module/path /its/folder`. */
function homeOf(name: string, modules: string[], folder: string): string {
  const homes = modules.flatMap((line) => {
    const [module = ""] = line.split(" ", 1);
    return `${name}/`.startsWith(`${module}/`) ? [line.slice(module.length + 1) + name.slice(module.length)] : [];
  });
  return pathInside(folder, homes.find(existsSync) ?? folder) ?? "";
}

function reportOf({ tests, failed, output }: GoPackage, home: string, folder: string): TestReport {
  const names = readdirSync(path.join(folder, home)).filter((name) => name.endsWith(".go"));
  const testFiles = names.filter((name) => name.endsWith("_test.go")).map((name) => path.posix.join(home, name));
  const places = locateTests(testFiles, folder);
  const explain = (text: string) => {
    // The testing package names a file without its folder.
    const message = text.replace(/^[ \t]+(?=[\w.-]+\.go:\d+: )/gm, home && `${home}/`);
    const frames = message.split("\n").map((line) => /^\s*(.+?\.go:\d+)/.exec(line.slice(0, 500))?.[1] ?? "");
    const [withoutGoroutines = ""] = message.split(/^goroutine \d+ /m, 1);
    return explainFailure({ message: withoutGoroutines, stack: frames.filter(Boolean).join("\n") }, folder);
  };
  const results = tests.map(({ name: goName, status, output: own, from, to }): TestResult => {
    const parts = goName.split("/");
    const suite = [...(home ? [home] : []), ...parts.slice(0, -1)];
    const name = parts.at(-1) ?? goName;
    const why = status === "failed" ? explain(own) : { output: "" };
    const fullName = [...suite, name].join(" > ");
    return { suite, name, fullName, status, ...places.get(parts[0] ?? ""), ...why, ...timesOf(from, to) };
  });
  if (!failed || results.some(({ status }) => status === "failed")) return { tests: results, loadFailures: [] };
  const why = explain(output);
  const named = testFiles.filter((file) => why.implicated.includes(file));
  const files = named.length > 0 ? named : [testFiles[0] ?? path.posix.join(home, names[0] ?? "")];
  return { tests: results, loadFailures: files.map((file) => ({ file, ...why })) };
}

function locateTests(files: string[], folder: string): Map<string, { file: string; line: number }> {
  return new Map(
    files.flatMap((file) =>
      (readBytes(folder, file)?.toString() ?? "").split("\n").flatMap((text, index) => {
        const name = /^func ([\p{L}\p{N}_]+)\(/u.exec(text)?.[1];
        return name === undefined ? [] : [[name, { file, line: index + 1 }] as const];
      }),
    ),
  );
}

type GoTest = Pick<TestResult, "name" | "status" | "output"> & { from?: number; to?: number };

interface GoPackage {
  name: string;
  failed: boolean;
  /** What was printed outside its tests, the compiler's errors included. */
  output: string;
  tests: GoTest[];
}

const eventSchema = z.object({
  Action: z.string(),
  Time: z.string().optional(),
  Package: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().default(""),
  FailedBuild: z.string().optional(),
  ImportPath: z.string().default(""),
});
const statuses = new Map<string, GoTest["status"]>([
  ["pass", "passed"],
  ["fail", "failed"],
  ["skip", "skipped"],
]);
const framing = /^\s*(=== [A-Z]+ |--- [A-Z]+: |(FAIL|PASS|ok)\s)/;
const maxOutput = 20_000;

/** Reads `go test -json`. A test or a package that starts and never ends has failed. */
export function parseGoEvents(text: string): GoPackage[] {
  const packages = new Map<string, GoPackage>();
  const tests = new Map<string, GoTest>();
  const builds = new Map<string, string>();
  const packageOf = (name: string) => {
    const found = packages.get(name) ?? { name, failed: true, output: "", tests: [] };
    packages.set(name, found);
    return found;
  };
  // Before Go 1.24, the compiler's errors and the packages that they stop come as plain text.
  let plain = "";
  for (const line of text.split("\n")) {
    const event = parseLine(eventSchema, line);
    if (event === undefined) {
      const unbuilt = /^FAIL\t(\S+) \[\w+ failed\]/.exec(line)?.[1];
      if (unbuilt === undefined) plain = append(plain, `${line}\n`);
      else packageOf(unbuilt).output = plain;
      continue;
    }
    const { Action, Package, Test, Output, FailedBuild, ImportPath } = event;
    if (Package === undefined) {
      builds.set(ImportPath, append(builds.get(ImportPath) ?? "", Output));
      continue;
    }
    const owner = packageOf(Package);
    if (Test !== undefined && Action === "run") {
      const started: GoTest = { name: Test, status: "failed", output: "" };
      tests.set(`${Package} ${Test}`, started);
      owner.tests.push(started);
    }
    const test = tests.get(`${Package} ${Test}`);
    const status = statuses.get(Action);
    const speaker = test ?? owner;
    if (!framing.test(Output)) speaker.output = append(speaker.output, Output);
    if (/\[\w+ failed\]$/m.test(Output) && !test) owner.output ||= plain.trim();
    if (status && test) test.status = status;
    if (test && event.Time) test[Action === "run" || Action === "cont" ? "from" : "to"] = Date.parse(event.Time);
    if (status && Test === undefined) owner.failed = status === "failed";
    if (FailedBuild !== undefined) owner.output = builds.get(FailedBuild) ?? owner.output;
  }
  return [...packages.values()];
}

function append(text: string, more: string): string {
  return text.length < maxOutput ? text + more : text;
}
