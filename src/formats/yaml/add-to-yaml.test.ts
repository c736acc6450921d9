import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { addToYaml } from "./add-to-yaml.js";

const layouts = [
  ["", []],
  ["# only a comment", []],
  ["list:\nb: 1\n", []],
  ["list: # none yet\nb: 1\n", []],
  ["list: one\n", ["one"]],
  ["list: [one] # flow\n", ["one"]],
  ["\uFEFFlist:\r\n- one\r\n\r\n# next\r\nb: 1", ["one"]],
  ["list:\n    - one # why\n", ["one"]],
  ['{ "b": 1 }', []],
];

test("any names join a list in any layout, and its comments stay", () => {
  const names = fc.array(fc.string(), { minLength: 1, maxLength: 3 });
  const property = fc.property(fc.constantFrom(...layouts), names, ([text, old], added) => {
    const edited = addToYaml(text, "list", added);
    expect(parse(edited.replace("\uFEFF", "")).list).toEqual([...old, ...added]);
    for (const comment of text.match(/#.*/g) ?? []) expect(edited).toContain(comment);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
