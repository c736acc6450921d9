import { writeFileSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";
import { installReporter, readRecords } from "./read-records.js";
import type { Runner, RunnerSetting } from "./runner.js";
import { innerCommandsOf, mapInnerCommands } from "./shell-commands.js";

interface ScriptRunner extends Pick<Runner, "name" | "settings" | "style"> {
  /** Matches the program's word, or that and the next one, as in `react-scripts test`. */
  program: RegExp;
  assets: string[];
  /** Options that would watch, stop early, write snapshots or displace ours. */
  dropped: RegExp;
  /** Further options to drop when only some files run. */
  droppedFromPart?: RegExp;
  /** Options by which the script chooses tests by name, or stops early. Ours cannot stand beside them. */
  choosing?: RegExp;
  /** Those of the dropped options whose value is the next word. */
  takesValue?: RegExp;
  flags(asset: (name: string) => string, setting: RunnerSetting): string[];
}

/** Programs that start the one named after them. `eslint jest` starts no Jest. */
const launcher =
  /(^|\/)(npx|pnpx|bunx|pnpm|yarn|dotenvx|cross-env|env|env-cmd|dotenv|c8|nyc|istanbul|node|tsx|time|xvfb-run)$/;

/** An adapter for a JavaScript runner that takes a reporter on its command line. */
export function defineScriptRunner(runner: ScriptRunner): Runner {
  const programIndex = (words: string[]): number => indexOfProgram(runner.program, words);
  return {
    name: runner.name,
    settings: runner.settings,
    style: runner.style,
    sharesRecords: true,
    recognises: (words) => programIndex(words) >= 0,
    instrument({ script, env }, setting) {
      installReporter(setting, "records.cjs", ...runner.assets);
      const isPart = setting.only !== undefined;
      const chooses = innerCommandsOf(script).some((words) => words.some((word) => runner.choosing?.test(word)));
      const asked = chooses ? { ...setting, tests: undefined, stopsAtFailure: false } : setting;
      const ours = runner.flags((name) => path.join(setting.scratch, name), asked);
      writeFileSync(path.join(setting.scratch, `${runner.name}-flags.json`), JSON.stringify(ours));
      const flags = quote(ours);
      const isDropped = (word: string, before = "") =>
        runner.dropped.test(word) || runner.takesValue?.test(before) || (isPart && runner.droppedFromPart?.test(word));
      const instrumented = mapInnerCommands(script, (words) => {
        const program = programIndex(words);
        if (program < 0) return undefined;
        const kept = words.filter((word, index) => index <= program || !isDropped(word, words[index - 1]));
        // Last among the options, since one that takes a list would swallow the paths after it.
        // In `istanbul cover _mocha -- -R dot`, the runner's options only begin at the dashes.
        const endsOptions = (word: string) => word.startsWith("#") || (word === "--" && !words.includes("istanbul"));
        const end = kept.findIndex((word, index) => index > program && endsOptions(word));
        return kept.toSpliced(end < 0 ? kept.length : end, 0, flags).join(" ");
      });
      return { script: instrumented, env };
    },
    readReport: readRecords,
  };
}

/** Where a simple command starts a program, directly or through a launcher; else -1. */
export function indexOfProgram(program: RegExp, words: string[]): number {
  const start = words.findIndex((word) => !/^\w+=/.test(word));
  const last = launcher.test(words[start] ?? "") ? words.length : start;
  const isProgram = (word: string, index: number) => program.test(word) || program.test(`${word} ${words[index + 1]}`);
  return words.findIndex((word, index) => index >= start && index <= last && isProgram(word, index));
}
