import { expect, test } from "vitest";
import { readRevision } from "./draft-revision.js";

const sprints = ["a", "b"].map((id) => ({
  id,
  title: id,
  description: "Own.\n\nThe request: x",
  files: [],
  criteria: [{ id: `${id}/AC1`, text: "Old." }],
}));
const read = (...changes) => readRevision(JSON.stringify({ sprints: [], changes }), sprints);
const reword = { action: "reword", sprint: 2, criterion: "b/AC1", text: "New." };

test("a rewording chooses its sprint, and brings no id, control character or mark with it", () => {
  const text = "b/AC1: New.\u001b[2J (verify: (verify: lint)manual) (preserves\nbehaviour)";
  const [{ after }] = read({ ...reword, text }).value.rewordings;
  expect(after).toMatch(/^New\./);
  expect(after).not.toMatch(/\(verify: ?manual\)|preserves/);
  expect(read(reword).value).toEqual({
    sprints: ["b"],
    rewordings: [{ sprint: "b", criterion: "b/AC1", before: "Old.", after: "New." }],
  });
});

test("a title and a description's first line are reworded like criteria", () => {
  const changes = ["title", "description"].map((criterion) => ({ ...reword, criterion }));
  expect(read(...changes).value.rewordings.map(({ before }) => before)).toEqual(["b", "Own."]);
});

test.each([
  ["whole title", [{ ...reword, criterion: "title", text: "" }]],
  ["no sprint 3", [{ ...reword, sprint: 3 }]],
  ["by its id", [{ ...reword, criterion: "a/AC1" }]],
  ["at most once", [reword, { ...reword }]],
  ["one sentence", [{ ...reword, text: " " }]],
  ["must keep a criterion", [{ ...reword, action: "drop" }]],
])("a reply goes back: %s", (problem, changes) => {
  expect(read(...changes).problems.join()).toContain(problem);
});
