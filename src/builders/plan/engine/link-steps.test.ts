import fc from "fast-check";
import { expect, test } from "vitest";
import { orderWriters } from "./link-steps.js";

const step = (id, file, ...needs) => ({ id, file, needs });

test.each([
  ["a first writer that waits for a later step", [step(1, "a", 3), step(2, "a"), step(3)], [3, 1, 2]],
  ["a later writer that an earlier step needs", [step(1, undefined, 3), step(2, "a"), step(3, "a")], [2, 3, 1]],
  ["dependencies against plan order", [step(1, "a", 2), step(2, "a")], [2, 1]],
])("orders %s", (_, steps, ids) => {
  expect(orderWriters(steps).map(({ id }) => id)).toEqual(ids);
});

test("any plan comes back whole, with every step after its needs", () => {
  const steps = fc
    .array(fc.tuple(fc.constantFrom("a", "b", undefined), fc.array(fc.nat(), { maxLength: 3 })), { maxLength: 12 })
    .map((rows) => rows.map(([file, picks], id) => step(id, file, ...(id ? picks.map((pick) => pick % id) : []))))
    .chain((rows) => fc.shuffledSubarray(rows, { minLength: rows.length }));
  const property = fc.property(steps, (listed) => {
    const ids = orderWriters(listed).map(({ id }) => id);
    expect(ids).toHaveLength(listed.length);
    for (const { id, needs } of listed)
      for (const need of needs) expect(ids.indexOf(need)).toBeLessThan(ids.indexOf(id));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});
