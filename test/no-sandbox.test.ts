import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { commitFiles, landedProject } from "./kit/checkout-state.js";
import { nodeTests } from "./kit/judge-change.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer } from "./kit/scripted-server.js";

function withBrokenBubblewrap() {
  const tools = new ScratchProject({ bwrap: "#!/bin/sh\necho 'bwrap: no permission' >&2\nexit 1\n" });
  chmodSync(tools.path("bwrap"), 0o755);
  return `${tools.root}:${process.env.PATH}`;
}

test("where bubblewrap does not start, verify says so once and still judges", async () => {
  const project = new ScratchProject({ "a.test.mjs": nodeTests("", { holds: "assert.ok(true);" }) }).commit();
  project.write({ "notes.md": "New.\n" }).env = { PATH: withBrokenBubblewrap(), SPECPROOF_SANDBOX: undefined };

  const { exitCode, stdout, stderr } = await project.shell("verify");
  expect(exitCode).toBe(0);
  expect((stdout + stderr).match(/gates run with no sandbox/g)).toHaveLength(1);

  const chosen = await project.shell("verify", "--no-sandbox");
  expect(chosen.stdout + chosen.stderr).not.toContain("gates run with no sandbox");
});

test("there, a model's code runs only by consent, and no model is asked before that", async () => {
  const server = await scriptedServer({ "": fence("export const a = 1;\n", "js") });
  const step = { id: 1, type: "code_generation", description: "Write a", prompt: "Write it.", file_output: "a.js" };
  const plan = {
    $schema: "bridge-plan-v1",
    id: "plan_a",
    status: "pending",
    context: { objective: "Have a" },
    steps: [step],
  };
  const project = new ScratchProject({ "plan.json": plan }).commit();
  project.env = { PATH: withBrokenBubblewrap(), SPECPROOF_SANDBOX: undefined };
  for (const command of [
    ["run", "plan.json"],
    ["build", "Add a"],
  ]) {
    const refused = await project.specproof(...command, ...server.flags);
    expect(refused).toMatchObject({
      exitCode: 2,
      diagnostics: [{ code: "no_sandbox", fix: expect.stringContaining("--no-sandbox") }],
    });
  }
  expect(server.requests).toEqual([]);
  expect(await project.specproof("run", "plan.json", "--no-sandbox", ...server.flags)).toMatchObject({ exitCode: 0 });
});

test("there, apply judges a merge only by consent", async () => {
  const project = commitFiles(await landedProject(), { "later.md": "Later\n" });
  project.env = { PATH: withBrokenBubblewrap(), SPECPROOF_SANDBOX: undefined };
  expect(await project.specproof("apply")).toMatchObject({ exitCode: 2, diagnostics: [{ code: "no_sandbox" }] });
  expect(await project.specproof("apply", "--no-sandbox")).toMatchObject({ commits: 1, judged: true, diagnostics: [] });
});
