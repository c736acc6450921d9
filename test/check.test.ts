import { expect, test } from "vitest";
import { sampleBuilder, samplePlan, sampleSpec, sampleSprint, sampleStep } from "./kit/sample-formats.js";
import { ScratchProject } from "./kit/scratch-project.js";

const specFile = ".bober/specs/spec-20260301-loans.json";
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test("a walk takes the usual places and names, and names what it cannot read", async () => {
  const result = await new ScratchProject({
    [specFile]: sampleSpec(),
    ".bober/contracts/broken.json": new Uint8Array([0xff, 0xfe]),
    "infra/plan.json": { steps: 3 },
    "node_modules/x/builder.json": {},
    "notes.json": samplePlan(),
    "plan.json": samplePlan(),
    "specproof.yaml": "gates:\n  test: make test\n",
  }).specproof("check", ".", "plan.json");
  expect(result.exitCode).toBe(1);
  expect(result.files).toEqual([
    { file: ".bober/contracts/broken.json", format: "sprint", ok: false },
    { file: specFile, format: "spec", ok: true },
    { file: "plan.json", format: "plan", ok: true },
    { file: "specproof.yaml", format: "settings", ok: true },
  ]);
});

test("a person is told where, what and what to do", async () => {
  const project = new ScratchProject({
    "a.json": samplePlan({ steps: [sampleStep(1), sampleStep(2, { depends_on: [7] })] }),
  });
  const { stdout, stderr } = await project.shell("check", "a.json");
  expect(stderr).toBe(
    "a.json:21:9 error unknown_dependency: step 2 depends on step 7, which does not exist\n  fix: use 1\n",
  );
  expect(stdout).toBe("FAIL  plan  a.json\n1 file, 1 error, 0 warnings\n");
});

test("a spec that disagrees with its project passes, except under --strict", async () => {
  const project = new ScratchProject({
    ".bober/specs/loans.json": sampleSpec(),
    "bober.config.json": { project: { mode: "greenfield" } },
  });
  const result = await project.specproof("check");
  expect([result.exitCode, codes(result)]).toEqual([0, ["misnamed_file", "config_mismatch"]]);
  expect(await project.specproof("check", "--strict")).toMatchObject({ exitCode: 1, files: [{ ok: false }] });
});

test("a contract in a run folder is held to its task, unless flags say otherwise", async () => {
  const file = ".rstack/runs/r1/tasks/charges/builder.json";
  const project = new ScratchProject({
    [file]: sampleBuilder(),
    ".rstack/runs/r1/tasks.json": { tasks: [{ id: "charges", stage_artifacts: [{ stage_id: "07-code" }] }] },
    "fees.js": "",
  });
  expect(codes(await project.specproof("check"))).toEqual(["stage_summary_07-code_exists", "builder_task_id_matches"]);
  const flagged = await project.specproof("check", file, "--task-id", "fees", "--stage", "a", "--stage", "b");
  expect(codes(flagged)).toEqual(["stage_summary_a_exists", "stage_summary_b_exists"]);
});

test("a folder's contracts are checked against each other", async () => {
  const result = await new ScratchProject({
    ".bober/contracts/a.json": sampleSprint({ contractId: "a", dependsOn: ["b", "gone"] }),
    ".bober/contracts/b.json": sampleSprint({ contractId: "b", dependsOn: ["a"] }),
  }).specproof("check", ".bober");
  expect(result.diagnostics).toMatchObject([
    { code: "unknown_dependency", file: ".bober/contracts/a.json" },
    { code: "dependency_cycle", file: ".bober/contracts/b.json" },
  ]);
});

test("nothing passes in silence for want of something to check", async () => {
  const project = new ScratchProject({ "package.json": { name: "x" } });
  expect(await project.specproof("check", "gone.json")).toMatchObject({ exitCode: 2 });
  expect(await project.specproof("check", "package.json")).toMatchObject({
    exitCode: 1,
    files: [{ format: "unknown" }],
  });
  expect(codes(await project.specproof("check", "."))).toEqual(["nothing_to_check"]);
});

test("schema prints a bare JSON Schema, and lists the formats for a wrong name", async () => {
  const project = new ScratchProject();
  expect(JSON.parse((await project.shell("schema", "settings")).stdout).properties).toHaveProperty("gates");
  const { exitCode, stderr } = await project.shell("schema", "plna");
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/did you mean "plan".*builder/)]);
});
