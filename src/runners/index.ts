import { AsyncLocalStorage } from "node:async_hooks";
import { ava } from "./ava.js";
import { cargoTest } from "./cargo-test.js";
import { goTest } from "./go-test.js";
import { jest } from "./jest.js";
import { junit } from "./junit.js";
import { gradle, maven } from "./jvm.js";
import { mocha } from "./mocha.js";
import { nodeTest } from "./node-test.js";
import { pytest } from "./pytest.js";
import type { Runner } from "./runner.js";
import { unittest } from "./unittest.js";
import { vitest } from "./vitest.js";

/** A script is taken for the first that recognises it. Detection starts from the other end. */
const builtIn: readonly Runner[] = [
  nodeTest,
  vitest,
  jest,
  mocha,
  ava,
  pytest,
  unittest,
  gradle,
  maven,
  cargoTest,
  goTest,
  junit,
];

const added = new AsyncLocalStorage<readonly Runner[]>();

export function knownRunners(): readonly Runner[] {
  return [...(added.getStore() ?? []), ...builtIn];
}

export function runnerNamed(name: string | undefined): Runner | undefined {
  return knownRunners().find((runner) => runner.name === name);
}

/** A caller's own runners count in all that `work` does, and in nothing that runs beside it. */
export function withRunners<T>(own: readonly Runner[] | undefined, work: () => T): T {
  return own ? added.run(own, work) : work();
}
