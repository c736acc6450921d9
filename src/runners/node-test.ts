import path from "node:path";
import { pathToFileURL } from "node:url";
import { quote } from "shell-quote";
import { isTestFile } from "../languages/index.js";
import type { ProjectFiles } from "../workspace/project-files.js";
import { namePattern } from "./name-pattern.js";
import { installReporter, readRecords } from "./read-records.js";
import type { Runner } from "./runner.js";
import { indexOfProgram } from "./script-runner.js";
import { mapInnerCommands } from "./shell-commands.js";

const borp = /^(\S*\/)?borp(\.js)?$/;
const command = "node --test";
const reporter = "node-test-reporter.mjs";
const preload = "node-test-preload.cjs";

/** Flags are added to the command itself. In NODE_OPTIONS they would reach every process that a test starts. */
export const nodeTest: Runner = {
  name: "node:test",
  sharesRecords: true,
  detect: async (project) => ((await importsFramework(project, "node:test")) ? command : undefined),
  firstTest: { command, sign: /^package\.json$|\.[cm]?js$/ },
  style: {
    imports: [
      ["assert", "node:assert/strict"],
      ["test", "node:test"],
    ],
    opening: (title) => `test(${title}, () => {`,
    assertion: "assert.deepEqual(actual, expected);",
  },
  recognises: (words) => programIndex(words) >= 0 || indexOfProgram(borp, words) >= 0,
  settings: { files: /^\.borp\.ya?ml$/ },
  instrument({ script, env }, setting) {
    installReporter(setting, "records.cjs", reporter, preload);
    // A subtest runs only if the test around it does.
    const pattern = namePattern(setting.tests?.flatMap(({ suite, name }) => [...suite, name].map((part) => [part])));
    const ours = [
      ...(pattern ? [`--test-name-pattern=${pattern}`] : []),
      ...["--require", path.join(setting.scratch, preload)],
      ...["--test-reporter", pathToFileURL(path.join(setting.scratch, reporter)).href],
      "--test-reporter-destination=stdout",
    ];
    const instrumented = mapInnerCommands(script, (words) => {
      if (indexOfProgram(borp, words) >= 0) return withBorp(words, setting.scratch);
      const program = programIndex(words);
      return program < 0 ? undefined : words.toSpliced(program + 1, 0, quote(ours), ...defaults(words)).join(" ");
    });
    return { script: instrumented, env };
  },
  readReport: readRecords,
};

/** borp passes no flag on to the test files, so the preload comes by NODE_OPTIONS, and takes itself out again. */
function withBorp(words: string[], scratch: string): string {
  const program = indexOfProgram(borp, words);
  const hasReporter = words.slice(program).some((word) => /^(-r|--reporter)(=|$)/.test(word));
  const flags = [...(hasReporter ? [] : ["--reporter", "spec"]), "--reporter", path.join(scratch, reporter)];
  const kept = words.filter((word, index) => index <= program || !/^(-w|--watch)$/.test(word));
  const options = quote([` --require ${JSON.stringify(path.join(scratch, preload))}`]);
  const own = kept.findLastIndex((word) => word.startsWith("NODE_OPTIONS="));
  const command = kept.toSpliced(program + 1, 0, quote(flags));
  return own < 0
    ? `NODE_OPTIONS="$NODE_OPTIONS"${options} ${command.join(" ")}`
    : command.with(own, `${command[own]}${options}`).join(" ");
}

export async function importsFramework({ paths, read }: ProjectFiles, name: string): Promise<boolean> {
  const candidates = paths.filter((file) => /\.[cm]?[jt]s$/.test(file) && isTestFile(file));
  for (const file of candidates.slice(0, 20)) {
    const text = await read(file).catch(() => undefined);
    if (text?.includes(name)) return true;
  }
  return false;
}

function programIndex(words: string[]): number {
  const before = words.slice(0, Math.max(words.indexOf("--test"), 0));
  const isProgram = (word: string, index: number) =>
    /(^|\/)(node|tsx)$/.test(word) && !/^(--import|--loader|--require|-r)$/.test(before[index - 1] ?? "");
  return before.findLastIndex(isProgram);
}

/** With a second reporter, Node no longer assumes the first or its destination. */
function defaults(words: string[]): string[] {
  const has = (flag: string) => words.some((word) => word.split("=")[0] === flag);
  return [
    ...(has("--test-reporter") ? [] : ["--test-reporter=spec"]),
    ...(has("--test-reporter-destination") ? [] : ["--test-reporter-destination=stdout"]),
  ];
}
