import { expect, test } from "vitest";
import { wrapLines } from "./wrap-lines.js";

test("a row carries on under its last column, counted in cells", () => {
  expect(wrapLines("  漢字  held  one two three four five", 30)).toBe(
    `  漢字  held  one two three\n${" ".repeat(14)}four five`,
  );
});

test("a command to type is never broken", () => {
  const line = 'Next: specproof build "a request that is longer than the terminal"';
  expect(wrapLines(line, 30)).toBe(line);
});

test("a bullet's text carries on under itself", () => {
  expect(wrapLines("- one two three four five", 20)).toBe("- one two three four\n  five");
});
