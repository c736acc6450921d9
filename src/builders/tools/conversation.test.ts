import fc from "fast-check";
import { expect, test } from "vitest";
import { estimatePrompt } from "../../models/model.js";
import { fitWindow } from "./conversation.js";

const opening = [
  { role: "system", content: "Work with tools." },
  { role: "user", content: "Convert hours." },
];

function turn(sizes, index) {
  const calls = sizes.map((_, n) => ({ id: `${index}.${n}`, name: "read", input: "{}" }));
  const results = calls.map((call, n) => ({ role: "tool", content: "word ".repeat(sizes[n]), call }));
  return [{ role: "assistant", content: "", calls }, ...results];
}

test("a fitted conversation keeps its opening and last turn whole, and every result beside its call", () => {
  const turns = fc.array(fc.array(fc.nat(400), { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 25 });
  fc.assert(
    fc.property(turns, fc.integer({ min: 100, max: 6000 }), (sizes, tokens) => {
      const all = sizes.map(turn);
      const last = all.at(-1);
      const fitted = fitWindow([...opening, ...all.flat()], tokens);
      if (!fitted) return void expect(estimatePrompt(opening) + estimatePrompt(last)).toBeGreaterThan(tokens);
      expect(estimatePrompt(fitted)).toBeLessThanOrEqual(tokens);
      expect([fitted.slice(0, 2), fitted.slice(-last.length)]).toEqual([opening, last]);
      expect(fitted.flatMap(({ call }) => call ?? [])).toEqual(fitted.flatMap(({ calls }) => calls ?? []));
    }),
    { seed: 20261229 },
  );
});

test("most requests extend the one before, also once the window is full", () => {
  const messages = [...opening];
  let [previous, trims] = [opening, 0];
  for (let index = 0; index < 60; index++) {
    messages.push(...turn([200], index));
    const fitted = fitWindow(messages, 6000);
    if (previous.some((message, at) => message.content !== fitted[at]?.content)) trims++;
    previous = fitted;
  }
  expect(trims).toBeGreaterThan(0);
  expect(trims).toBeLessThan(12);
});
