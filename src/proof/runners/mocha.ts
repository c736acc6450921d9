import { defineScriptRunner } from "./define-script-runner.js";

export const mocha = defineScriptRunner({
  name: "mocha",
  program: /^(\S*\/)?(_|ts-)?mocha(\.js)?$/,
  assets: ["mocha-reporter.cjs"],
  dropped: /^(-[wR]|--(watch|parallel|reporter)(=.*)?)$/,
  takesValue: /^(-R|--reporter)$/,
  flags: (asset) => ["--reporter", asset("mocha-reporter.cjs")],
});
