import path from "node:path";
import { quote } from "shell-quote";
import { isCode } from "../languages/index.js";
import { folderFiles } from "../workspace/project-files.js";
import { readBytes } from "../workspace/read-text.js";
import { explainFailure } from "./explain-failure.js";
import type { Runner, TestReport } from "./runner.js";
import { indexOfProgram } from "./script-runner.js";
import { mapInnerCommands } from "./shell-commands.js";

const program = /^(\S*\/)?ava$/;
const dropped = /^(-[wuvt]|--(watch|update-snapshots|verbose|tap|fail-fast))$/;
const separator = " › ";
const crashed = /^(?:No tests found in (\S+),|(\S+) exited (?:with a non-zero exit code|due to))/;

/** AVA takes no reporter of ours, so its TAP is read. That names a test's file only by a shortened prefix. */
export const ava: Runner = {
  name: "ava",
  settings: { files: /^ava\.config\.\w+$/, manifestKey: "ava" },
  style: {
    imports: [["test", "ava"]],
    opening: (title) => `test(${title}, (t) => {`,
    assertion: "t.deepEqual(actual, expected);",
  },
  recognises: (words) => indexOfProgram(program, words) >= 0,

  instrument({ script, env }, { scratch, only = [] }) {
    const [part, whole] = ["part.tap", "ava.tap"].map((name) => quote([path.join(scratch, name)]));
    const instrumented = mapInnerCommands(script, (words) => {
      const at = indexOfProgram(program, words);
      if (at < 0) return undefined;
      const kept = words.filter((word, index) => index <= at || !dropped.test(word));
      const command = kept.toSpliced(at + 1, 0, quote([...only, "--tap", "--no-fail-fast"])).join(" ");
      return `(${command} >${part}; status=$?; tee -a ${whole} <${part}; exit $status)`;
    });
    return { script: instrumented, env };
  },

  async readReport({ folder, scratch, only }) {
    const tap = readBytes(scratch, "ava.tap")?.toString();
    if (!tap?.startsWith("TAP version")) return undefined;
    const place = placer(folder, only);
    const report: TestReport = { tests: [], loadFailures: [] };
    let uncaught = "";
    for (const [, not, said = "", directive, details = ""] of tap.matchAll(
      /^(not )?ok \d+ - (.*?)( # (?:SKIP|TODO))?\n((?: {2}.*\n)*)/gm,
    )) {
      const why = () => explain(details || uncaught || said, folder);
      const file = crashed.exec(said)?.slice(1).find(Boolean);
      const isCrash = not && !directive && !/^ +name: (?:AssertionError|Error\n +message: Exit)/m.test(details);
      if (file) report.loadFailures.push({ file, ...why() });
      else if (isCrash) uncaught = details;
      else {
        const status = directive ? "skipped" : not ? "failed" : "passed";
        const { name, ...where } = place(said);
        const test = { suite: [], name, fullName: name, status, ...where } as const;
        report.tests.push({ ...test, suite: [], ...(status === "failed" ? why() : { output: "" }) });
      }
    }
    return { ...report, tests: report.tests.filter(({ file }) => !only || !file || only.includes(file)) };
  },
};

function explain(details: string, folder: string) {
  const [message = "", stack = ""] = details.replace(/^ +(?:---|\.\.\.)\n|^ {4}/gm, "").split(/^at: /m);
  return explainFailure({ message, stack: stack.replace(/^[>|']-?\s*|'$/gm, "") }, folder);
}

/** Finds the file of each title, which has no prefix when one file ran alone. */
function placer(folder: string, only: string[] | undefined): (title: string) => { name: string; file?: string } {
  const files = (only ?? folderFiles(folder).paths).filter(isCode).flatMap((file) => {
    const text = readBytes(folder, file)?.toString() ?? "";
    const parts = file
      .replace(/(?:\.(?:spec|test))?\.\w+$/, "")
      .split("/")
      .filter((part) => part !== "__tests__");
    const shortened = parts.with(-1, parts.at(-1)?.replace(/^test-/, "") ?? "");
    const prefixes = shortened.map((_, start) => shortened.slice(start).join(separator) + separator);
    return /["']ava["']/.test(text) ? [{ file, text, prefixes }] : [];
  });
  return (title) => {
    const [prefixed] = files
      .flatMap(({ file, text, prefixes }) =>
        prefixes
          .filter((prefix) => title.startsWith(prefix))
          .map((prefix) => ({ file, text, name: title.slice(prefix.length) })),
      )
      .sort((a, b) => a.name.length - b.name.length || +b.text.includes(b.name) - +a.text.includes(a.name));
    if (prefixed) return { name: prefixed.name, file: prefixed.file };
    return { name: title, file: (files.find(({ text }) => text.includes(title)) ?? files[0])?.file };
  };
}
