import { expect, test } from "vitest";
import { ScratchProject } from "./kit/scratch-project.js";

test.each([
  [["launch", "--json"], "unknown command 'launch'"],
  [["--json", "launch"], "unknown command 'launch'"],
  [["--json"], "no command given"],
  [["--json", "status", "--loud"], "unknown option '--loud'"],
])("%j is bad usage, named for what is wrong", async (words, message) => {
  const { exitCode, stdout } = await new ScratchProject().shell(...words);
  expect(exitCode).toBe(2);
  expect(JSON.parse(stdout).diagnostics[0].message).toContain(message);
});
