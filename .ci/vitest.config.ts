import { availableParallelism } from "node:os";
import { defineConfig, mergeConfig } from "vitest/config";
import usual from "../vitest.config.js";

/** The usual tests and the real programs that install anywhere, in one pool: a fleet's tests mostly wait, and others fill that time. */
export default mergeConfig(
  usual,
  defineConfig({
    test: {
      root: `${import.meta.dirname}/..`,
      include: ["test/real/{browser*,compilers,fleet,spec-kitty}.test.ts"],
      testTimeout: 360_000,
      maxWorkers: availableParallelism() + 1,
    },
  }),
);
