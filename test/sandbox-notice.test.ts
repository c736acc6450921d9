import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { nodeTests } from "./kit/judge-change.js";
import { ScratchProject } from "./kit/scratch-project.js";

test("where bubblewrap does not start, verify says so once and still judges", async () => {
  const tools = new ScratchProject({ bwrap: "#!/bin/sh\necho 'bwrap: no permission' >&2\nexit 1\n" });
  chmodSync(tools.path("bwrap"), 0o755);
  const project = new ScratchProject({ "a.test.mjs": nodeTests("", { holds: "assert.ok(true);" }) }).commit();
  project.write({ "notes.md": "New.\n" }).env.PATH = `${tools.root}:${process.env.PATH}`;

  const { exitCode, stdout, stderr } = await project.shell("verify");
  expect(exitCode).toBe(0);
  expect((stdout + stderr).match(/Gates run with no sandbox/g)).toHaveLength(1);

  const chosen = await project.shell("verify", "--no-sandbox");
  expect(chosen.stdout + chosen.stderr).not.toContain("Gates run with no sandbox");
});
