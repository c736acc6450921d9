import { expect, test } from "vitest";
import { plan, step } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { scriptedServer } from "./kit/scripted-server.js";

test("piped, a run tells each attempt and why it failed in plain lines, then its tokens and what to type", async () => {
  const server = await scriptedServer({ "": ["", "Fine"] });
  const project = new ScratchProject().write({ "plan.json": JSON.stringify(plan([step(1)])) });
  const { stdout, stderr } = await project.shell("run", "plan.json", ...server.flags);
  expect(stderr).toMatch(/attempt 1, asking scripted\n.*attempt 1 failed: .*empty.*\n.*attempt 2, asking/);
  expect(stdout).toMatch(/scripted {2}2 requests {2}200 tokens in, 40 out\n\n.*\nNext: specproof \w+ \S+\n$/);
  expect(stdout + stderr).not.toContain("\u001b");
});
