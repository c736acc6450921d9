import { defineScriptRunner } from "./script-runner.js";

export const vitest = defineScriptRunner({
  name: "vitest",
  program: /^(\S*\/)?vitest(\.mjs)?$/,
  settings: { files: /^vitest\.(config|workspace|projects)\.\w+$/ },
  style: {
    imports: [["{ expect, test }", "vitest"]],
    opening: (title) => `test(${title}, () => {`,
    assertion: "expect(actual).toEqual(expected);",
  },
  assets: ["vitest-reporter.mjs"],
  dropped: /^(watch|dev|-[uw]|--(run|watch|ui|update)(=.*)?)$/,
  droppedFromPart: /^--(coverage|coverage\.enabled|passWithNoTests)(=.*)?$/,
  flags: (asset, isPart) => [
    "--run",
    ...(isPart ? ["--coverage.enabled=false", "--passWithNoTests"] : []),
    ...["--reporter", "default", "--reporter", asset("vitest-reporter.mjs")],
  ],
});
