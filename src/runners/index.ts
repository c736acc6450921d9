import { AsyncLocalStorage } from "node:async_hooks";
import { ava } from "./ava.js";
import { bunTest } from "./bun-test.js";
import { cargoTest } from "./cargo-test.js";
import { django } from "./django.js";
import { goTest } from "./go-test.js";
import { jest } from "./jest.js";
import { junit } from "./junit.js";
import { gradle, maven } from "./jvm.js";
import { mocha } from "./mocha.js";
import { nextest } from "./nextest.js";
import { nodeTest } from "./node-test.js";
import { playwright } from "./playwright.js";
import { pytest } from "./pytest.js";
import type { Runner } from "./runner.js";
import { innerCommandsOf } from "./shell-commands.js";
import { unittest } from "./unittest.js";
import { vitest } from "./vitest.js";

/** A script is taken for the first that recognises it. Detection starts from the other end. */
const byLanguage: Record<string, readonly Runner[]> = {
  js: [nodeTest, vitest, jest, mocha, ava, bunTest, playwright],
  python: [pytest, unittest, django],
  java: [gradle, maven],
  rust: [cargoTest, nextest],
  go: [goTest],
};
const builtIn: readonly Runner[] = [...Object.values(byLanguage).flat(), junit];

const added = new AsyncLocalStorage<readonly Runner[]>();

export function knownRunners(): readonly Runner[] {
  return [...(added.getStore() ?? []), ...builtIn];
}

export function runnerNamed(name: string | undefined): Runner | undefined {
  return knownRunners().find((runner) => runner.name === name);
}

/** The first runner that a shell script starts. */
export function runnerIn(script: string): Runner | undefined {
  return runnersIn(script)[0];
}

export function runnersIn(script: string): Runner[] {
  const commands = innerCommandsOf(script);
  return knownRunners().filter((runner) => commands.some((words) => runner.recognises?.(words)));
}

/** Undefined for a runner that may run tests in any language. */
export function languageRunBy(name: string | undefined): string | undefined {
  return Object.keys(byLanguage).find((language) => byLanguage[language]?.some((runner) => runner.name === name));
}

/** A caller's own runners count in all that `work` does, and in nothing that runs beside it. */
export function withRunners<T>(own: readonly Runner[] | undefined, work: () => T): T {
  return own ? added.run(own, work) : work();
}
