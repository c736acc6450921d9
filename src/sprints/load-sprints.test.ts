import { expect, test } from "vitest";
import {
  contractFile,
  feature,
  question,
  resolved,
  sampleSpec,
  specFile,
  specId,
  sprintId,
} from "../../test/kit/sample-spec.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { findSpec } from "./find-spec.js";
import { loadSprints } from "./load-sprints.js";

const two = [feature(1), feature(2, { dependencies: ["feat-1"] })];
const start = (more = {}, files = {}) =>
  new ScratchProject({ [specFile]: sampleSpec({ features: two, ...more }), ...files });
const load = (project, write = true) => loadSprints(project.root, findSpec(project.root, specId), { write });
const hashes = (project) =>
  Object.fromEntries(load(project).sprints.map(({ id, inputHash }) => [id.at(-1), inputHash]));
const codes = (project) => load(project).diagnostics.map(({ code }) => code);
function edit(project, file, change) {
  const document = project.readJson(file);
  change(document);
  project.write({ [file]: document });
}
const byHand = (contractId, more = {}) => ({
  contractId,
  specId,
  sprintNumber: 1,
  title: "Fees",
  description: "Charge the fees.",
  status: "agreed",
  successCriteria: [
    {
      criterionId: "sc-1",
      description: "A late book costs two a day.",
      required: true,
      verificationMethod: "unit-test",
    },
  ],
  nonGoals: ["Refunds"],
  stopConditions: ["The tests pass"],
  definitionOfDone: "Late books are charged for.",
  ...more,
});

test("a contract is drafted for each feature, and loading again changes no file", () => {
  const project = start();
  const { sprints, diagnostics } = load(project);
  expect(sprints.map(({ id, dependsOn }) => [id, dependsOn])).toEqual([
    [sprintId(1), []],
    [sprintId(2), [sprintId(1)]],
  ]);
  expect(diagnostics).toEqual([]);
  expect(project.readJson(specFile)).toMatchObject({ version: 1, sprints: [sprintId(1), sprintId(2)] });
  project.commit();
  expect(load(project)).toEqual({ sprints, diagnostics: [] });
  expect(project.git("status", "--porcelain")).toBe("");
});

test("without write, the same sprints are given and nothing is written", () => {
  const project = start().commit();
  const dry = load(project, false).sprints;
  expect(project.git("status", "--porcelain")).toBe("");
  expect(load(project).sprints).toMatchObject(dry.map(({ contractFile, ...sprint }) => sprint));
});

test("a changed feature reopens its sprint alone, raises the version once, and keeps a person's edits", () => {
  const project = start({ status: "completed" });
  const before = hashes(project);
  edit(project, contractFile(2), (contract) => Object.assign(contract, { title: "Mine", generatorNotes: "Use cents" }));
  edit(project, specFile, (spec) => {
    spec.features[1].acceptanceCriteria = [
      "AC1: When a book is late, lateFee(3) returns 9.",
      "AC2: When on time, lateFee(0) returns 0.",
    ];
  });
  const after = hashes(project);
  expect([after[1] === before[1], after[2] === before[2]]).toEqual([true, false]);
  expect(hashes(project)).toEqual(after);
  expect(project.readJson(specFile)).toMatchObject({ version: 2, status: "ready" });
  expect(project.readJson(contractFile(2))).toMatchObject({
    title: "Mine",
    generatorNotes: "Use cents",
    successCriteria: [{ description: expect.stringContaining("returns 9") }, { criterionId: "feat-2/AC2" }],
  });
});

test("where the spec and a person changed the same criterion, theirs stays and is reported", () => {
  const project = start();
  load(project);
  edit(project, contractFile(1), (contract) =>
    Object.assign(contract.successCriteria[0], { description: "A late book costs seven, always." }),
  );
  edit(project, specFile, (spec) =>
    Object.assign(spec.features[0], { acceptanceCriteria: ["AC1: When late, lateFee(3) returns 9."] }),
  );
  expect(codes(project)).toEqual(["contract_kept"]);
  expect(project.read(contractFile(1))).toContain("costs seven");
});

test("a version that a person raised is not raised again", () => {
  const project = start();
  load(project);
  edit(project, specFile, (spec) => Object.assign(spec, { version: 2, features: [...two, feature(3)] }));
  expect(load(project).sprints).toHaveLength(3);
  expect(project.readJson(specFile).version).toBe(2);
});

test("features added before and after the others get new sprints, and reopen none", () => {
  const requirement = {
    category: "reliability",
    requirement: "No fee is ever negative.",
    verificationMethod: "A test",
  };
  const project = start({ nonFunctionalRequirements: [requirement] });
  const before = hashes(project);
  edit(project, specFile, (spec) =>
    Object.assign(spec, { features: [feature(3), ...two, feature(4, { dependencies: ["feat-3"] })] }),
  );
  expect(hashes(project)).toMatchObject(before);
  expect(load(project).sprints.map(({ criteria, dependsOn }) => [criteria.map(({ id }) => id), dependsOn])).toEqual([
    [["feat-1/AC1"], []],
    [["feat-2/AC1", "NFR1"], [sprintId(1)]],
    [["feat-3/AC1"], []],
    [["feat-4/AC1"], [sprintId(3)]],
  ]);
});

test("a removed feature's sprint is left out, and its requirement moves on", () => {
  const requirement = {
    category: "reliability",
    requirement: "No fee is ever negative.",
    verificationMethod: "A test",
  };
  const project = start({ nonFunctionalRequirements: [requirement] });
  load(project);
  edit(project, specFile, (spec) => spec.features.pop());
  for (const { sprints, diagnostics } of [load(project), load(project)]) {
    expect(sprints.map(({ criteria }) => criteria.map(({ id }) => id))).toEqual([["feat-1/AC1", "NFR1"]]);
    expect(diagnostics).toMatchObject([{ code: "feature_removed", message: expect.not.stringContaining("sprint-") }]);
  }
});

test("untouched contracts still follow their features after the record of drafts is lost", () => {
  const project = start();
  load(project);
  load(project.write({ ".bober/drafts": null }));
  edit(project, specFile, (spec) => Object.assign(spec.features[0], { title: "Fines" }));
  expect(load(project).sprints[0].title).toBe("Fines");
});

test("a feature that a person's contracts leave out gets a sprint, which waits for theirs", () => {
  const project = start({ sprints: [byHand("fees", { features: ["feat-1"] })] });
  expect(load(project).sprints.map(({ id, dependsOn }) => [id, dependsOn])).toEqual([
    ["fees", []],
    [sprintId(2), ["fees"]],
  ]);
});

test("when contracts name no feature, each feature is reported and none is built twice", () => {
  const project = start({}, { ".bober/contracts/fees.json": byHand("fees") });
  expect(codes(project)).toEqual(["feature_not_covered", "feature_not_covered"]);
  expect(load(project).sprints).toHaveLength(1);
});

test.each([
  ["a cycle", [sprintId(2)], /depends on itself/],
  ["an unknown dependency", ["nowhere"], /does not exist/],
])("%s among contracts is refused", (_, dependsOn, message) => {
  const project = start();
  load(project);
  edit(project, contractFile(1), (contract) => Object.assign(contract, { dependsOn }));
  expect(() => load(project)).toThrow(message);
});

test("a broken contract of this spec is refused and kept; another spec's is only named", () => {
  expect(codes(start({}, { ".bober/contracts/other.json": "{" }))).toHaveLength(1);
  const project = start({}, { [contractFile(1)]: "{" });
  expect(() => load(project)).toThrow();
  expect(project.read(contractFile(1))).toBe("{");
});

test("an answer bears on the features that it names, else on all, and a label gives its text", () => {
  const project = start({
    features: [feature(1), feature(10)],
    clarificationQuestions: [question(1), question(2)],
    resolvedClarifications: [resolved(1, "b)"), resolved(2, "Only in FEAT-10.")],
  });
  expect(load(project).sprints.map(({ answers }) => answers.map(({ answer }) => answer))).toEqual([
    ["Sundays are free"],
    ["Sundays are free", "Only in FEAT-10."],
  ]);
});
