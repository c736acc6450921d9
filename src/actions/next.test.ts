import fs from "node:fs";
import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { writeLastVerdict } from "../journal/last-verdict.js";
import { findSpec } from "../sprints/find-spec.js";
import { loadSprints } from "../sprints/load-sprints.js";
import { packageFile } from "../workspace/package-file.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { check } from "./check.js";
import { newFeature } from "./new.js";
import { type NextOptions, next } from "./next.js";
import { status } from "./status.js";

async function start(mission: string, files = {}) {
  const p = new ScratchProject({ "README.md": "# Library\n", ...files }).commit();
  const { folder } = await newFeature({
    project: p.root,
    title: "Fees",
    mission,
    request: "charge $FEATURE for $& delay",
  });
  const go = (options: NextOptions = {}) => next({ project: p.root, ...options });
  const succeed = (more: Record<string, string> = {}) => {
    for (const [file, text] of Object.entries(more)) p.write({ [`${folder}/${file}`]: text });
    return go({ result: "success" });
  };
  /** Writes the open step's own examples as its deliverables. */
  const obey = async () => {
    const { prompt, deliverables } = await go();
    const examples = [...(prompt ?? "").matchAll(/```markdown\n(.*?)```/gs)];
    for (const [index, { file }] of deliverables.filter(({ required }) => required).entries())
      p.write({ [file]: examples[index]?.[1] });
    return succeed();
  };
  return { p, folder, go, succeed, obey };
}

test("the built-in missions pass a strict check, with templates under 4 KB", async () => {
  const project = packageFile(".");
  const { diagnostics, files } = await check({ project, cwd: project, paths: ["assets/missions"], strict: true });
  expect([diagnostics, files.length]).toEqual([[], 18]);
  for (const { file } of files) expect(fs.statSync(packageFile(file)).size).toBeLessThan(4096);
});

test.each([
  ["plan", 4],
  ["research", 6],
])("each step of %s stays until its template is obeyed", async (mission, steps) => {
  const { go, succeed, obey } = await start(mission);
  expect((await go()).prompt).toContain("charge $FEATURE for $& delay");
  for (let done = 1; done <= steps; done++) {
    expect((await succeed()).exitCode).toBe(1);
    expect(await obey()).toMatchObject({ guard_failures: [], progress: { done } });
  }
  expect((await go()).kind).toBe("terminal");
});

test("a review that asks for changes holds the plan open until plan.md changes", async () => {
  const { succeed, obey } = await start("plan");
  for (let step = 0; step < 3; step++) await obey();
  const reopened = await succeed({ "review.md": "Early returns are missed.\n\nVerdict: changes-requested\n" });
  expect(reopened).toMatchObject({ step_id: "plan", prompt: expect.stringContaining("Early returns") });
  expect((await succeed()).guard_failures).toEqual([expect.stringContaining("has not changed")]);
  expect((await succeed({ "plan.md": "FR-1: early returns are free.\nFR-2: say so.\n" })).step_id).toBe("review");
  expect((await obey()).specId).toMatch(/-fees$/);
});

test("software-dev waits for landed sprints, then for a fresh verdict that did not fail", async () => {
  const { p, succeed, obey } = await start("software-dev");
  await obey();
  const { specId = "" } = await obey();
  expect((await succeed()).guard_failures).toEqual([expect.stringContaining(`specproof run ${specId}`)]);
  const [spec, base] = [findSpec(p.root, specId), p.git("rev-parse", "HEAD")];
  for (const { id, inputHash } of loadSprints(p.root, spec, { write: false }).sprints) {
    p.commit(`Charge\n\nSpecproof-Spec: ${specId}\nSpecproof-Sprint: ${id}\nSpecproof-Inputs: ${inputHash}`);
  }
  expect((await succeed()).step_id).toBe("test");
  expect((await succeed()).guard_failures[0]).toContain("not been verified");
  const judge = async (verdict: "PASS" | "FAIL") =>
    writeLastVerdict(p.root, {
      verdict,
      at: "",
      base,
      tree: await snapshotTree(p.root, { base }),
      ignored: [],
      spec: spec.file,
      checks: [],
    });
  await judge("FAIL");
  expect((await succeed()).guard_failures[0]).toContain("FAIL");
  await judge("PASS");
  p.write({ "README.md": "# Edited\n" });
  expect((await succeed()).guard_failures[0]).toContain("files have changed");
  await judge("PASS");
  expect((await succeed()).step_id).toBe("review");
  expect((await obey()).kind).toBe("terminal");
});

const own = (step: string) => ({
  ".kittify/missions/own/mission-runtime.yaml": `mission: {key: own}\nsteps: [${step}]`,
});

test("a step waits for its inputs, which then reach its prompt", async () => {
  const { go, succeed } = await start("own", own("{id: a, prompt: Choose., requires_inputs: [store]}"));
  expect(await succeed()).toMatchObject({ exitCode: 3, kind: "decision_required", input_key: "store" });
  expect(await go({ answer: "SQLite" })).toMatchObject({
    kind: "step",
    prompt: expect.stringContaining("store: SQLite"),
  });
  await expect(go({ answer: "again" })).rejects.toThrow("not waiting");
  expect((await succeed()).kind).toBe("terminal");
});

test("a template that is missing, or a link out of its folder, is refused", async () => {
  const { p, go } = await start("own", own("{id: a}"));
  await expect(go()).rejects.toThrow("has no template");
  fs.mkdirSync(p.path(".kittify/missions/own/command-templates"));
  fs.symlinkSync(p.path("README.md"), p.path(".kittify/missions/own/command-templates/a.md"));
  await expect(go()).rejects.toThrow("leads out");
});

test("one template can be overridden, and keeps the guard of its file", async () => {
  const override = {
    ".kittify/overrides/missions/plan/command-templates/specify.md": "---\ndeliverables: [spec.md]\n---\nOur way.",
  };
  const { succeed, obey } = await start("plan", override);
  expect(await succeed({ "spec.md": "Some prose." })).toMatchObject({
    exitCode: 1,
    prompt: expect.stringContaining("Our way."),
  });
  await succeed({ "spec.md": "- **FR-001**: A late book costs two a day.\n" });
  expect((await obey()).step_id).toBe("plan");
});

test("a feature with no progress opens after what its files settle, and no success skips a step", async () => {
  const { p, folder, go, succeed, obey } = await start("plan");
  await obey();
  p.write({ [`${folder}/specproof-progress.json`]: null });
  expect((await go()).step_id).toBe("research");
  expect(p.exists(`${folder}/specproof-progress.json`)).toBe(false);
  expect(await succeed({ "research.md": "Nothing exists yet." })).toMatchObject({ exitCode: 0, step_id: "plan" });
});

test("status shows where each feature is, and names one that it cannot read", async () => {
  const other = { "kitty-specs/docs-01ABCDEF/meta.json": { mission_type: "documentation" } };
  const { p, go } = await start("plan", other);
  await expect(go()).rejects.toThrow("several features");
  await go({ feature: "1", result: "blocked" });
  expect(await status({ project: p.root })).toMatchObject({
    features: [{ feature: "001-fees", kind: "blocked", step: "specify" }, { kind: "unknown" }],
    diagnostics: [{ severity: "warning", code: "mission_not_found" }],
  });
});

test("an outline that is copied from the prompt is not yet a deliverable, however its path is spelt", async () => {
  const { folder, succeed } = await start("tour", {
    ".kittify/missions/tour/mission-runtime.yaml": "mission: { key: tour }\nsteps: [{ id: look }]\n",
    ".kittify/missions/tour/command-templates/look.md":
      "\uFEFF---\r\ndeliverables: ['.\\notes.md']\r\n---\r\nSee ../templates/notes.md\r\n",
    ".kittify/missions/tour/templates/notes.md": "Notes on $FEATURE go here.\r\n",
  });
  expect((await succeed({ "notes.md": "Notes on 001-fees go here.\n" })).guard_failures).toEqual([
    `${folder}/notes.md holds nothing beyond headings and its scaffold`,
  ]);
});

test("a deliverable outside the feature's folder is refused", async () => {
  const { go } = await start("plan", {
    ".kittify/missions/plan/command-templates/specify.md": "---\ndeliverables: [a/../../spec.md]\n---\nWrite.\n",
  });
  await expect(go()).rejects.toMatchObject({ diagnostics: [{ code: "path_outside" }] });
});
