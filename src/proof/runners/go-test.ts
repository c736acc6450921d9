import { existsSync, readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { pathInside } from "../../workspace/project-path.js";
import { readBytes } from "../../workspace/read-text.js";
import type { TestReport, TestResult } from "../gates/gate.js";
import { explainFailure } from "./explain-failure.js";
import { installStandIn } from "./install-stand-in.js";
import { type GoPackage, parseGoEvents } from "./parse-go-events.js";
import type { Runner } from "./runner.js";

export const goTest: Runner = {
  name: "go",
  recognises: (words) => words.some((word, index) => word === "go" && words[index + 1] === "test"),
  instrument(invocation, { folder, scratch, only = [] }) {
    const packages = new Set(only.map((file) => path.join(folder, path.dirname(file))).filter(existsSync));
    writeFileSync(path.join(scratch, "packages"), [...packages].map((one) => `${one}\n`).join(""));
    writeFileSync(path.join(scratch, "folder"), folder);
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
  const results = tests.map(({ name: goName, status, output: own }): TestResult => {
    const parts = goName.split("/");
    const suite = [...(home ? [home] : []), ...parts.slice(0, -1)];
    const name = parts.at(-1) ?? goName;
    const why = status === "failed" ? explain(own) : { output: "" };
    return { suite, name, fullName: [...suite, name].join(" > "), status, ...places.get(parts[0] ?? ""), ...why };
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
