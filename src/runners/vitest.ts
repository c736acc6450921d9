import { defineScriptRunner } from "./script-runner.js";

/** Vite refuses a module outside the project's root, but leaves one in any node_modules to Node. */
const reporter = "node_modules/vitest-reporter.mjs";

export const vitest = defineScriptRunner({
  name: "vitest",
  program: /^(\S*\/)?vitest(\.mjs)?$/,
  settings: { files: /^vitest\.(config|workspace|projects)\.\w+$/ },
  style: {
    imports: [["{ expect, test }", "vitest"]],
    opening: (title) => `test(${title}, () => {`,
    assertion: "expect(actual).toEqual(expected);",
  },
  assets: [reporter],
  dropped: /^(watch|dev|-[uw]|--(run|watch|ui|update)(=.*)?)$/,
  droppedFromPart: /^--(coverage|coverage\.enabled|passWithNoTests)(=.*)?$/,
  choosing: /^--bail(=.*)?$/,
  flags: (asset, { only, stopsAtFailure }) => [
    "--run",
    ...(stopsAtFailure ? ["--bail=1"] : []),
    ...(only ? ["--coverage.enabled=false", "--passWithNoTests"] : []),
    ...["--reporter", "default", "--reporter", asset(reporter)],
  ],
});
