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

const looking = (index, count = 1) =>
  turn(Array(count).fill(20), index).map((message) =>
    message.role === "tool" ? { ...message, pictures: [{ width: 1280, height: 720 }] } : message,
  );
const picturesIn = (messages) => messages.flatMap(({ pictures = [] }) => pictures).length;

test("old pictures give way before any words do", () => {
  const fitted = fitWindow([...opening, ...turn([200], 0), ...looking(1), ...looking(2)], 2500);
  expect([picturesIn(fitted), picturesIn(fitted.slice(-1))]).toEqual([1, 1]);
  expect(fitted[3].content).toBe("word ".repeat(200));
});

test("pictures never end a conversation, and few are sent whatever the window", () => {
  expect(picturesIn(fitWindow([...opening, ...looking(0, 3)], 1500))).toBe(1);
  expect(fitWindow([...opening, ...looking(0)], 500).at(-1).content).toContain("no room");
  expect(picturesIn(fitWindow([...opening, ...looking(0, 4), ...looking(1, 9)], Infinity))).toBe(6);
});
