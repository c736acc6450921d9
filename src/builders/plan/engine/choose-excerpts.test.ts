import fc from "fast-check";
import { expect, test } from "vitest";
import { estimateTokens } from "../../../models/model.js";
import { chooseExcerpts } from "./choose-excerpts.js";

const method = (n) =>
  `    def rule_${n}(self):\n        total = ${n}\n\n        if total:\n            total += 1\n        return total * ${n}\n`;
const source = `import os\n\nclass Rules:\n${Array.from({ length: 900 }, (_, n) => method(n)).join("\n")}`;
const shown = (cue) =>
  chooseExcerpts(source, cue, 500)
    .map(({ text }) => text)
    .join("\n");

test("a named method is shown whole, with the file's head and tail", () => {
  for (const part of [method(512).trimEnd(), "import os", "return total * 899"])
    expect(shown("Let rule_512 return the total")).toContain(part);
});

test("a line number in a failure is followed", () => {
  expect(shown(`rules.py:${source.split("\n").indexOf("        total = 300") + 1}`)).toContain("def rule_300");
});

test("excerpts are the file's own lines, in order, within the budget", () => {
  const lines = fc.array(fc.stringMatching(/^ {0,4}[ab }]{0,12}$/), { minLength: 1, maxLength: 200 });
  const property = fc.property(lines, fc.stringMatching(/^[ab ]{0,20}$/), fc.nat(300), (rows, cue, tokens) => {
    const excerpts = chooseExcerpts(`${rows.join("\r\n")}\r\n`, cue, tokens);
    for (const [index, { from, to, text }] of excerpts.entries()) {
      expect(text).toBe(rows.slice(from - 1, to).join("\n"));
      expect(from).toBeGreaterThan(excerpts[index - 1]?.to ?? 0);
    }
    expect(estimateTokens(excerpts.map(({ text }) => text).join(""))).toBeLessThanOrEqual(tokens);
  });
  fc.assert(property, { seed: 4 });
});
