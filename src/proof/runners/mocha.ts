import { defineScriptRunner } from "./define-script-runner.js";

export const mocha = defineScriptRunner({
  name: "mocha",
  program: /^(\S*\/)?(_|ts-)?mocha(\.js)?$/,
  assets: ["mocha-reporter.cjs"],
  dropped: /^(-[wRp]|--(watch|parallel|reporter)(=.*)?)$/,
  takesValue: /^(-R|--reporter)$/,
  // In parallel, which a settings file may ask for, the reporter is shown no suite and so cannot narrow the run.
  flags: (asset) => ["--no-parallel", "--reporter", asset("mocha-reporter.cjs")],
});
