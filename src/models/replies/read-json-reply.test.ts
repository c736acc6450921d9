import fc from "fast-check";
import { expect, test } from "vitest";
import { readJsonReply } from "./read-json-reply.js";

const seeded = { seed: 7, numRuns: 200 };
const object = fc.jsonValue().map((value) => JSON.stringify({ value, note: "</think> ``` }" }));

test("an object is found whatever surrounds it", () => {
  const around = fc.constantFrom(
    ["", ""],
    ["```json\n", "\n```"],
    ['<think>{"a": 0}</think>', ""],
    ["As [1] says, {it} is ", ". Bye!"],
  );
  const property = fc.property(object, around, (json, [lead, tail]) => {
    expect(readJsonReply(lead + json + tail)).toEqual({ value: JSON.parse(json) });
  });
  fc.assert(property, seeded);
});

test("no part of a cut-off object passes for the whole", () => {
  const property = fc.property(object, fc.nat(), (json, cut) => {
    expect(readJsonReply(`Here: ${json.slice(0, cut % json.length)}`)).toHaveProperty("problem");
  });
  fc.assert(property, seeded);
});

test.each([
  ["No.", /no JSON/],
  ['{"a": 1} or {"a": 2}', /several/],
  ['{a: {"b": 1}}', /double quotes/],
])("%s is refused", (reply, problem) => expect(readJsonReply(reply).problem).toMatch(problem));
