import fc from "fast-check";
import { expect, test } from "vitest";
import { sampleCriterion, sampleFeature, sampleSpec, sampleSprint } from "../../../test/kit/sample-formats.js";
import { accept } from "../reading.js";
import { draftContracts } from "../sprint/draft-contracts.js";
import { readSprintContract } from "../sprint/read-sprint-contract.js";
import { specCriteria, sprintCriteria } from "./list-criteria.js";
import { promisesOfFeature } from "./list-promises.js";
import { readSpec } from "./read-spec.js";

const specOf = (more) => accept(readSpec(JSON.stringify(sampleSpec(more)), "spec.json"));
const sprintOf = (more) => accept(readSprintContract(JSON.stringify(sampleSprint(more)), "sprint.json"));
const criteriaOf = (...successCriteria) => sprintCriteria(specOf(), sprintOf({ successCriteria }));

test("a criterion keeps its own number, or takes the first free one from its position", () => {
  const features = [sampleFeature(1, { acceptanceCriteria: ["ac-02 a", "b", "ACME c"] })];
  const criteria = specCriteria(specOf({ features, nonFunctionalRequirements: ["Under 1 s"] }), []);
  expect(criteria.map(({ id, mustHave, testIds }) => [id, mustHave, testIds])).toEqual([
    ["feat-1/AC2", true, [["feat-1", "AC2"]]],
    ["feat-1/AC3", true, [["feat-1", "AC3"]]],
    ["feat-1/AC4", true, [["feat-1", "AC4"]]],
    ["NFR1", false, [["NFR1"]]],
  ]);
});

test.each([
  ["its label", [sampleCriterion("sc-1-9", { description: "AC2: no fee is due" })]],
  ["its wording", [sampleCriterion("sc-1-9", { description: "when it is on time then it is 0" })]],
  ["its position", [sampleCriterion("sc-1-1"), sampleCriterion("sc-1-9")]],
])("a contract's criterion is known as a feature's by %s", (_, given) => {
  expect(criteriaOf(...given).at(-1).testIds).toEqual([["sc-1-9"], ["feat-1", "AC2"]]);
});

test("position says nothing when the counts differ or a label contradicts it", () => {
  expect(criteriaOf(sampleCriterion("sc-1-1"))[0].testIds).toEqual([["sc-1-1"]]);
  expect(criteriaOf(sampleCriterion("AC2"), sampleCriterion("sc-1-2")).map(({ testIds }) => testIds)).toEqual([
    [["feat-1", "AC2"]],
    [["sc-1-2"]],
  ]);
});

test("a method names a gate, a person or a test", () => {
  const methods = ["lint", "agent-evaluation", "playwright", "Read the diff"];
  const criteria = criteriaOf(
    ...methods.map((method, at) => sampleCriterion(`c${at}`, { verificationMethod: method })),
  );
  expect(criteria.map(({ method }) => method)).toEqual(["lint", "manual", "test", "test"]);
});

test("a spec's criteria take their method and other ids from its own contracts only", () => {
  const successCriteria = [sampleCriterion("sc-1-1"), sampleCriterion("sc-1-2", { verificationMethod: "build" })];
  expect(specCriteria(specOf(), [sprintOf({ successCriteria, preservesBehaviour: true })])[1]).toMatchObject({
    method: "build",
    preservesBehaviour: true,
    testIds: [["feat-1", "AC2"], ["sc-1-2"]],
  });
  expect(specCriteria(specOf(), [sprintOf({ successCriteria, specId: "another" })])[1].method).toBe("test");
});

test("drafted contracts are strictly valid, and between them hold every criterion of the spec", () => {
  const words = fc.string().map((text) => `${text}.`);
  const feature = fc.record({
    title: fc.string(),
    description: fc.string(),
    priority: fc.constantFrom("must-have", "nice-to-have"),
    acceptanceCriteria: fc.array(words, { maxLength: 3 }),
  });
  const essentials = ({ text: _, ...criterion }) => criterion;
  fc.assert(
    fc.property(
      fc.array(feature, { minLength: 1, maxLength: 4 }),
      fc.array(words, { maxLength: 2 }),
      (given, needs) => {
        const features = given.map((more, at) =>
          sampleFeature(at + 1, { ...more, dependencies: at ? ["feat-1"] : [] }),
        );
        const spec = specOf({ features, nonFunctionalRequirements: needs });
        const readings = draftContracts(spec).map(({ document }) =>
          readSprintContract(JSON.stringify(document), "c.json"),
        );
        expect(readings.flatMap(({ diagnostics }) => diagnostics)).toEqual([]);
        expect(readings.at(-1).value.dependsOn).toEqual(given.length > 1 ? [`sprint-${spec.specId}-1`] : []);
        const judged = readings.flatMap(({ value }) => sprintCriteria(spec, value));
        expect(judged.map(essentials)).toEqual(specCriteria(spec, []).map(essentials));
      },
    ),
    { seed: 14 },
  );
});

test("a new application with pages is accepted in a browser, unless a criterion says otherwise", () => {
  const acceptanceCriteria = [
    "AC1: When a visitor opens /shelf, their book(s) are listed.",
    "AC2: `fee(3)` returns 6.",
    "AC3: GET /shelf gives 200.",
    "AC4: Fees are whole numbers. (verify: unit-test)",
  ];
  const methodsOf = (project) =>
    promisesOfFeature(project, { featureId: "feat-1", acceptanceCriteria }).map((one) => one.verificationMethod);
  expect(methodsOf({ mode: "greenfield", preset: "react-vite" })).toEqual([
    "playwright",
    ...Array(3).fill("unit-test"),
  ]);
  expect(methodsOf({ mode: "brownfield", preset: "react-vite" })).not.toContain("playwright");
  expect(methodsOf({ mode: "greenfield", preset: "api-node" })).not.toContain("playwright");
});

test("a contract that asks for a unit test is not overruled by the preset", () => {
  const features = [
    { ...sampleSpec().features[0], acceptanceCriteria: ["AC1: When a book is late, the page shows its fee."] },
  ];
  const spec = specOf({ mode: "greenfield", preset: "react-vite", features });
  const contractsOf = (drafted) =>
    draftContracts(drafted).map(({ document }) => accept(readSprintContract(JSON.stringify(document), "c.json")));
  const needsBrowser = (contracts) => specCriteria(spec, contracts).some((one) => one.needsBrowser);
  expect([[], contractsOf(spec), contractsOf(specOf({ features }))].map(needsBrowser)).toEqual([true, true, false]);
});
