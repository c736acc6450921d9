import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { readBytes } from "../workspace/read-text.js";
import { explainFailure } from "./explain-failure.js";
import { readJunitCases } from "./junit.js";
import { importsFramework } from "./node-test.js";
import type { LoadFailure, Runner, TestResult } from "./runner.js";
import { indexOfProgram } from "./script-runner.js";
import { mapInnerCommands } from "./shell-commands.js";

const program = /^(\S*\/)?bun test$/;
const dropped = /^(-u|--(update-snapshots|watch|hot|bail|dots|only-failures|reporter|reporter-outfile)(=.*)?)$/;
const takesValue = /^--reporter(-outfile)?$/;
const collected = /[._](test|spec)\.[cm]?[jt]sx?$/;
const crash = /^(\S.*):\n\n# Unhandled error between tests\n-+\n([\s\S]*?)^-{10,}$/gm;

/** Bun takes no reporter of ours, so its JUnit report is read, and its output for what that leaves out. */
export const bunTest: Runner = {
  name: "bun",
  detect: async (project) => ((await importsFramework(project, "bun:test")) ? "bun test" : undefined),
  settings: { files: /^bunfig\.toml$/ },
  style: {
    imports: [["{ expect, test }", "bun:test"]],
    opening: (title) => `test(${title}, () => {`,
    assertion: "expect(actual).toEqual(expected);",
  },
  recognises: (words) => indexOfProgram(program, words) >= 0,

  instrument({ script, env }, { folder, scratch, only = [] }) {
    const files = only.filter((file) => collected.test(file) && existsSync(path.join(folder, file)));
    let count = 0;
    const instrumented = mapInnerCommands(script, (words) => {
      const at = indexOfProgram(program, words);
      if (at < 0) return undefined;
      const own = words
        .slice(at + 2)
        .filter((word, index, all) => !dropped.test(word) && !takesValue.test(all[index - 1] ?? ""));
      // Paths would add to the script's own filters, and not narrow them.
      const paths = own.every((word) => word.startsWith("-")) ? files.map((file) => path.join(folder, file)) : [];
      const report = path.join(scratch, `bun-${count++}`);
      const ours = ["--reporter", "junit", "--reporter-outfile", `${report}.xml`, ...paths];
      // Bun writes no snapshot in CI. Its report names files from where it ran, which a workspace's script moves.
      const command = [...words.slice(0, at + 2), quote(ours), ...own].join(" ");
      return `( pwd -P >${quote([`${report}.cwd`])}; export CI=true; ${command}\n)`;
    });
    return { script: instrumented, env };
  },

  async readReport({ folder, scratch, only }, output) {
    const tests: TestResult[] = [];
    const loadFailures = new Map<string, LoadFailure>();
    const reports = readdirSync(scratch).filter((name) => /^bun-\d+\.xml$/.test(name));
    for (const report of reports) {
      const home = path.relative(folder, readBytes(scratch, report.replace("xml", "cwd"))?.toString().trim() ?? folder);
      for (const one of (await readJunitCases(readBytes(scratch, report)?.toString() ?? "")) ?? []) {
        const { name, status, line, problem } = one;
        const file = path.posix.join(home, one.file ?? "");
        const suite = one.suites.slice(1);
        const fullName = [...suite, name].join(" > ");
        const text = problem || saidBefore(`(fail) ${fullName}`, output);
        const stack = text.replace(/(?<=at |\()(?=[^\s/()]\S*:\d+:\d+)/g, home && `${home}/`);
        const why = status === "failed" ? explainFailure({ message: text, stack }, folder) : { output: "" };
        if (name === "(unhandled error)") loadFailures.set(file, { file, ...why });
        else tests.push({ suite, name, fullName, status, file, line, ...why });
      }
    }
    for (const [, file = "", message = ""] of output.matchAll(crash)) {
      const isNew = !loadFailures.has(file) && existsSync(path.join(folder, file));
      if (isNew) loadFailures.set(file, { file, ...explainFailure({ message, stack: message }, folder) });
    }
    if (reports.length + loadFailures.size === 0) return undefined;
    const isWanted = ({ file = "" }: { file?: string }): boolean => only?.includes(file) ?? true;
    return { tests: tests.filter(isWanted), loadFailures: [...loadFailures.values()].filter(isWanted) };
  },
};

/** Older versions say why a test failed only in their output, above its line. */
function saidBefore(heading: string, output: string): string {
  const above = output.slice(0, Math.max(output.indexOf(heading), 0));
  return (above.split(/^\((?:pass|fail|skip|todo)\) .*\n/m).at(-1) ?? "").replace(/^ *(\d+ \|.*|\^)\n/gm, "");
}
