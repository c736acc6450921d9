import { defineConfig } from "vitest/config";

/** Suites that need something real and heavy: a trained model, a server, a browser. Each has its own npm script. */
export default defineConfig({
  test: { include: ["test/real/*.test.ts"], testTimeout: 1_800_000, hookTimeout: 600_000, fileParallelism: false },
});
