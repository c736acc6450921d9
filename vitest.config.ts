import { defineConfig } from "vitest/config";
import { nameSkips } from "./test/kit/name-skips.js";

export default defineConfig({
  test: {
    include: ["src/**/*.test.ts", "test/*.test.ts"],
    setupFiles: ["test/kit/isolate.ts"],
    reporters: ["default", nameSkips()],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: "100%",
  },
});
