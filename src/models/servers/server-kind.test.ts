import fc from "fast-check";
import { expect, test } from "vitest";
import { parameterCount } from "./server-kind.js";

test("a size is read from its label, or not at all", () => {
  const labels = ["361.82M", "1.7B", "26B-A4B", "8x7B", "", null, undefined];
  const sizes = [361.82e6, 1.7e9, 26e9, undefined, undefined, undefined, undefined];
  expect(labels.map((label) => parameterCount.parse(label))).toEqual(sizes);
});

test("no value from a server makes its list unreadable", () => {
  const property = fc.property(fc.anything(), (value) => (parameterCount.parse(value) ?? 1) > 0);
  fc.assert(property, { seed: 1 });
});
