import { expect, test } from "vitest";
import { placeSpans } from "./place-spans.js";

test("spans that overlap within a task get a lane each, and a free lane is used again", () => {
  const spans = [
    { task: "a", start: 10, end: 30 },
    { task: "a", start: 0, end: 20 },
    { task: "b", start: 15, end: 40 },
    { task: "a", start: 20, end: 25 },
  ];
  expect(placeSpans(spans, 0).placed.map(({ lane }) => lane)).toEqual([0, 1, 0, 0]);
});

test("the night before a run was resumed takes no room", () => {
  const night = 8 * 3_600_000;
  const spans = [
    { task: "a", start: 0, end: 500 },
    { task: "a", start: 500 + night, end: 700 + night },
  ];
  expect(placeSpans(spans, 0)).toMatchObject({ placed: [{ offset: 0 }, { offset: 500 }], skipped: night, length: 700 });
});
