import path from "node:path";
import { namePattern } from "./name-pattern.js";
import type { Runner } from "./runner.js";
import { defineScriptRunner, indexOfProgram } from "./script-runner.js";
import { mapInnerCommands } from "./shell-commands.js";

const reporter = "playwright-reporter.cjs";
const installer = /^(\S*\/)?playwright install(-deps)?$/;

const onCommandLine = defineScriptRunner({
  name: "playwright",
  program: /^(\S*\/)?playwright(@\S+)? test$/,
  settings: { files: /^playwright\.config\.\w+$/ },
  assets: [reporter, "playwright-preload.cjs"],
  dropped:
    /^(-[ux]|all|changed|missing|--(ui|ui-host|ui-port|headed|debug|update-snapshots|reporter|max-failures|last-failed|only-changed)(=.*)?)$/,
  takesValue: /^--(reporter|max-failures|ui-host|ui-port)$/,
  choosing: /^(-g|--grep(=.*)?)$/,
  flags: (asset, { folder, only = [], tests, stopsAtFailure, testSeconds }) => {
    // What it matches also holds the project, the file and the tags.
    const names = namePattern(tests?.map(({ name }) => [name]))?.slice(1, -1);
    return [
      ...[`--reporter=list,${asset(reporter)}`, "--pass-with-no-tests", `--max-failures=${stopsAtFailure ? 1 : 0}`],
      ...(names ? [`--grep=${names}`] : []),
      ...(testSeconds ? [`--timeout=${Math.ceil(testSeconds * 1000)}`, "--retries=0"] : []),
      ...only.map((file) => `${path.join(folder, file).replace(/[^\w/-]/g, ".")}$`),
    ];
  },
});

export const playwright: Runner = {
  ...onCommandLine,
  notInstalled: /npx canceled|could not determine executable|request to \S+\/playwright failed/,
  instrument({ script, env }, setting) {
    // The environment brings the browser, and has no network to fetch one by.
    const offline = mapInnerCommands(script, (words) => (indexOfProgram(installer, words) < 0 ? undefined : ":"));
    return onCommandLine.instrument({ script: offline, env }, setting);
  },
};

const otherRunners = /^(vitest|node:test|bun:test|@jest\/globals|mocha|ava|tap|tape|uvu)$/;
const importsTest =
  /\b(?:import|const|let|var)\b[^;"'()]{0,500}?\btest\b[^;"'()]{0,500}?(?:from\s*|require\()["']([^"']+)/g;

/**
 * Whether a test file is Playwright's. It has no globals, so each of its files imports `test`. Undefined where that
 * comes from the project's own fixtures, which may extend any runner's.
 */
export function isForPlaywright(text: string): boolean | undefined {
  if (/["'](@playwright\/[\w-]+|playwright\/test)["']/.test(text)) return true;
  const sources = [...text.matchAll(importsTest)].map(([, source = ""]) => source);
  return sources.every((source) => otherRunners.test(source)) ? false : undefined;
}
