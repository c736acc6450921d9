import { defineScriptRunner } from "./define-script-runner.js";

export const vitest = defineScriptRunner({
  name: "vitest",
  program: /^(\S*\/)?vitest(\.mjs)?$/,
  assets: ["vitest-reporter.mjs"],
  dropped: /^(watch|dev|-[uw]|--(run|watch|ui|update)(=.*)?)$/,
  droppedFromPart: /^--(coverage|coverage\.enabled|passWithNoTests)(=.*)?$/,
  flags: (asset, isPart) => [
    "--run",
    ...(isPart ? ["--coverage.enabled=false", "--passWithNoTests"] : []),
    ...["--reporter", "default", "--reporter", asset("vitest-reporter.mjs")],
  ],
});
