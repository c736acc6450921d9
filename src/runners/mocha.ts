import { defineScriptRunner } from "./script-runner.js";

export const mocha = defineScriptRunner({
  name: "mocha",
  program: /^(\S*\/)?(_|ts-)?mocha(\.js)?$/,
  settings: { files: /^\.mocharc(\.\w+)?$/, manifestKey: "mocha" },
  style: {
    imports: [["assert", "node:assert/strict"]],
    opening: (title) => `it(${title}, () => {`,
    assertion: "assert.deepEqual(actual, expected);",
  },
  assets: ["mocha-reporter.cjs"],
  dropped: /^(-[wRp]|--(watch|parallel|reporter)(=.*)?)$/,
  takesValue: /^(-R|--reporter)$/,
  // In parallel, which a settings file may ask for, the reporter is shown no suite and so cannot narrow the run.
  flags: (asset) => ["--no-parallel", "--reporter", asset("mocha-reporter.cjs")],
});
