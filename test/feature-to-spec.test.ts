import { expect, test } from "vitest";
import { ScratchProject } from "./kit/scratch-project.js";

const fee = "- **FR-001**: A day late costs 2. [NEEDS CLARIFICATION: in which currency?]";
const cap = "- **FR-002**: A fee stops at 20. [NEEDS CLARIFICATION: for each book?]";
const folder = (name: string, ...lines: string[]) => ({
  [`kitty-specs/${name}/meta.json`]: { friendly_name: "Late fees", mission: "plan" },
  [`kitty-specs/${name}/spec.md`]: `# Fees\n\nLate books cost money.\n\n## Requirements\n\n${lines.join("\n")}\n`,
});

test("running it again keeps ids, answers and unknown fields, and raises the version only on a change", async () => {
  const project = new ScratchProject(folder("001-fees", fee, cap));
  const { specId, file } = await project.specproof("spec", "001");
  await project.specproof("answer", specId, "Q2", "yes");
  expect((await project.specproof("check", file, "--strict")).exitCode).toBe(0);
  const before = project.write({ [file]: { ...project.readJson(file), owner: "desk" } }).read(file);
  expect(await project.specproof("spec", "001")).toMatchObject({ specId, change: "unchanged" });
  expect(project.read(file)).toBe(before);

  project.write(folder("001-fees", "- **FR-003**: A receipt is printed.", cap, fee));
  expect(await project.specproof("spec", "001")).toMatchObject({ specId, open: [{ questionId: "Q1" }] });
  expect(project.readJson(file)).toMatchObject({
    version: 2,
    owner: "desk",
    features: [{ featureId: "feat-3" }, { featureId: "feat-2" }, { featureId: "feat-1" }],
    clarificationQuestions: [
      { questionId: "Q1" },
      { questionId: "Q2", question: expect.stringMatching(/each book\?$/) },
    ],
  });
});

test("features with one title get their own ids, also at the same time", async () => {
  const project = new ScratchProject({ ...folder("001-fees", fee), ...folder("002-fees", cap) });
  const made = await Promise.all(["001", "002"].map((handle) => project.specproof("spec", handle)));
  expect(made.map(({ specId }) => specId.slice(14)).sort()).toEqual(["late-fees", "late-fees-2"]);
});

test("a spec.md with no requirement, or a PlanSpec that no longer opens, is refused", async () => {
  const project = new ScratchProject(folder("001-fees"));
  expect(await project.specproof("spec", "001")).toMatchObject({
    exitCode: 2,
    diagnostics: [{ code: "no_requirements" }],
  });
  const { file } = await project.write(folder("001-fees", fee)).specproof("spec", "001");
  project.write({ [file]: project.read(file).slice(0, -3) });
  expect(await project.specproof("spec", "001")).toMatchObject({ exitCode: 2, diagnostics: [{ file }] });
});
