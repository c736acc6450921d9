import type { Reporter, TestModule, Vitest } from "vitest/node";

/** Names each skipped test after the run. With NO_SKIPS set, one of them fails the run. */
export function nameSkips(): Reporter {
  let vitest: Vitest;
  return {
    onInit(started) {
      vitest = started;
    },
    onTestRunEnd(modules: readonly TestModule[]) {
      // `-t` marks all that it leaves out as skipped.
      if (vitest.config.testNamePattern) return;
      const names = modules.flatMap(({ children, relativeModuleId }) =>
        [...children.allTests("skipped")].map(({ fullName }) => `  ${relativeModuleId} > ${fullName}`),
      );
      if (names.length === 0) return;
      const heading = process.env.NO_SKIPS ? "Failed, since NO_SKIPS is set and these were skipped:" : "Skipped here:";
      vitest.logger.log([heading, ...names.sort()].join("\n"));
      if (process.env.NO_SKIPS) process.exitCode = 1;
    },
  };
}
