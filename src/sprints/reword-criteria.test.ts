import { expect, test } from "vitest";
import { contractFile, feature, sampleSpec, specFile, specId, sprintId } from "../../test/kit/sample-spec.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { specDefinition } from "../formats/spec/spec-definition.js";
import { sprintContractDefinition } from "../formats/sprint/sprint-contract-definition.js";
import { findSpec } from "./find-spec.js";
import { loadSprints } from "./load-sprints.js";
import { finishRevision, makeRevision, takeBackRevision } from "./revisions.js";
import { planRevision } from "./reword-criteria.js";

const [first, second] = ["When a book is late, lateFee(3) returns 6.", "When a book is lost, lostFee() returns 40."];
const three = [`AC1: ${first}`, `AC2: ${second} (verify: api-check)`, "AC3: When it is on time, lateFee(0) returns 0."];
const [after, added] = ["When a book is lost, lostFee() returns 50.", "When a book is torn, tornFee() returns 9."];

function open(files) {
  const project = new ScratchProject(files);
  const load = () => loadSprints(project.root, findSpec(project.root, specFile), { write: true });
  const hashes = () => load().sprints.map(({ inputHash }) => inputHash);
  const criteria = () => load().sprints[0].criteria.map(({ id, text }) => `${id} ${text}`);
  function plan(rewordings, text = "Charge more") {
    const { sprints } = load();
    const feedback = { text, sprints: { [sprintId(1)]: sprints[0].inputHash } };
    const own = rewordings.map((one) => ({ sprint: sprintId(1), ...one }));
    return { specFile, swaps: planRevision(project.root, findSpec(project.root, specFile), sprints, feedback, own) };
  }
  return { project, load, hashes, criteria, plan, revise: (...args) => makeRevision(project.root, plan(...args)) };
}

test("a revision changes one sprint's hash, keeps marks, layout and formats, and is taken back whole", () => {
  const features = [feature(1, { acceptanceCriteria: three }), feature(2)];
  const { project, load, hashes, criteria, revise } = open({
    [specFile]: JSON.stringify(sampleSpec({ features }), null, "\t"),
  });
  const before = hashes();
  revise([{ criterion: "feat-1/AC1" }, { criterion: "feat-1/AC2", after }, { after: added }]);
  expect(load().diagnostics).toEqual([]);
  expect(criteria()).toEqual([`feat-1/AC2 ${after}`, expect.stringMatching(/^feat-1.AC3/), `feat-1/AC4 ${added}`]);
  expect(project.read(specFile)).toContain(`\n\t\t\t\t"AC2: ${after} (verify: api-check)",\n`);
  expect(specDefinition.parse(project.readJson(specFile)).version).toBe(2);
  sprintContractDefinition.parse(project.readJson(contractFile(1)));
  const once = hashes();
  expect(once).toEqual([expect.not.stringContaining(before[0]), before[1]]);

  revise([], "Name it fee");
  expect(load().sprints.map(({ feedback }) => feedback)).toEqual([["Charge more", "Name it fee"], undefined]);
  expect(hashes()[0]).not.toBe(once[0]);
  for (const earlier of [once, before]) {
    expect(takeBackRevision(project.root, specFile)).toEqual([]);
    expect(hashes()).toEqual(earlier);
  }
  expect(project.readJson(specFile)).not.toHaveProperty("metadata");
  expect(load().diagnostics).toEqual([]);
});

test.each([
  ["a feature", first, [undefined, undefined]],
  ["a refactoring", `${first} (preserves behaviour)`, [true, true]],
])("in %s, only the sprint can still excuse a reworded criterion from failing on the old code", (_, other, kept) => {
  const acceptanceCriteria = [`AC1: ${other}`, `AC2: ${second} (preserves behaviour)`];
  const { load, revise } = open({ [specFile]: sampleSpec({ features: [feature(1, { acceptanceCriteria })] }) });
  const excused = () => load().sprints[0].criteria.map(({ preservesBehaviour }) => preservesBehaviour);
  expect(excused()[1]).toBe(true);
  revise([{ criterion: "feat-1/AC2", after }]);
  expect(excused()).toEqual(kept);
  expect(load().diagnostics).toEqual([]);
});

test("a new title and description stand wherever the old ones did, and the request stays", () => {
  const features = [feature(1, { title: "Three pins", description: "Allow three.\n\nThe request: pins" }), feature(2)];
  const { project, load, revise } = open({ [specFile]: sampleSpec({ title: "Three pins", features }) });
  revise([
    { criterion: "title", before: "Three pins", after: "Five pins" },
    { criterion: "description", before: "Allow three.", after: "Allow five." },
  ]);
  const headings = { title: "Five pins", description: "Allow five.\n\nThe request: pins" };
  expect(project.readJson(specFile)).toMatchObject({ title: "Five pins", features: [headings, features[1]] });
  expect(project.readJson(contractFile(1))).toMatchObject(headings);
  expect(takeBackRevision(project.root, specFile)).toEqual([]);
  expect(load()).toMatchObject({ diagnostics: [], sprints: [{ title: "Three pins" }, {}] });
});

test("dropping a criterion renumbers none that had no label", () => {
  const { criteria, revise } = open({
    [specFile]: sampleSpec({ features: [feature(1, { acceptanceCriteria: [first, second] })] }),
  });
  revise([{ criterion: "feat-1/AC1" }]);
  expect(criteria()).toEqual([`feat-1/AC2 ${second}`]);
});

const contract = {
  contractId: sprintId(1),
  specId,
  features: ["feat-1"],
  successCriteria: [
    { criterionId: "late", description: first },
    { criterionId: "lost", description: second },
  ],
};

test.each([
  ["in a file", { [specFile]: sampleSpec(), [contractFile(1)]: contract }],
  ["inline", { [specFile]: sampleSpec({ sprints: [contract] }) }],
])("a contract written by hand, %s, is reworded where it stands, with the promise that it restates", (_, files) => {
  const { project, load, hashes, criteria, revise } = open(files);
  const before = hashes();
  revise([{ criterion: "late", after: "It is free." }, { criterion: "lost" }, { after: added }]);
  expect(criteria()).toEqual(["late It is free. (as the spec has it in feat-1/AC1)", `feat-1/AC2 ${added}`]);
  expect(project.readJson(specFile).features[0].acceptanceCriteria).toEqual(["AC1: It is free.", `AC2: ${added}`]);
  expect(load().diagnostics.filter(({ code }) => code !== "missing_field")).toEqual([]);
  takeBackRevision(project.root, specFile);
  expect(hashes()).toEqual(before);
});

test("a revision that a kill left half written is finished, and a later edit outlives taking it back", () => {
  const { project, criteria, plan, load } = open({ [specFile]: sampleSpec(), [contractFile(1)]: contract });
  const revision = plan([{ criterion: "lost", after }]);
  makeRevision(project.root, revision);
  const record = ".rstack/revisions/record.json";
  project.write({ [contractFile(1)]: contract, [record]: { ...project.readJson(record), unwritten: revision } });
  expect(finishRevision(project.root)).toEqual([]);
  expect([criteria()[1], load().sprints[0].feedback]).toEqual([`lost ${after}`, ["Charge more"]]);

  project.write({ [contractFile(1)]: project.read(contractFile(1)).replace("50", "60") });
  expect(takeBackRevision(project.root, specFile)).toMatchObject([{ code: "edit_kept", file: contractFile(1) }]);
  expect(criteria()[1]).toContain("60");
});
