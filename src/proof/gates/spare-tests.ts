import { mapCommands } from "./map-commands.js";

const linter = /^(npx )?(eslint|xo|standard|semistandard|ts-standard|biome|prettier|oxlint|jshint|tslint|tsd)( |$)/;
const compiler = /^(npx )?(vue-)?tsc( |$)/;

/**
 * For a run of some tests only. Old code under new tests need not pass a linter or the type checker, and in
 * `eslint . && tsc && jest` either would keep the tests from running. tsc writes its output despite type errors.
 */
export function spareTests(script: string): string {
  return mapCommands(script, (words) => {
    const command = words.join(" ");
    if (linter.test(command)) return ":";
    if (!compiler.test(command)) return undefined;
    return words.includes("--noEmit") ? ":" : `{ ${command}\n:\n}`;
  });
}
