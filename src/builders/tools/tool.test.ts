import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod/mini";
import { callTool, defineTool } from "./tool.js";

const shape = { text: z.string(), rows: z.array(z.object({ names: z.array(z.string()) })) };
const echo = defineTool("echo", "", shape, async (input) => JSON.stringify(input));
const call = (input) => callTool([echo], { id: "1", name: "echo", input: JSON.stringify(input) });

test("a list or object that comes as a string of JSON is read at any depth, and text that looks like JSON is not", async () => {
  const quoted = fc.array(fc.boolean(), { minLength: 4, maxLength: 4 });
  const property = fc.asyncProperty(fc.json(), fc.array(fc.json()), quoted, async (text, names, levels) => {
    const at = (level, value) => (levels[level] ? JSON.stringify(value) : value);
    const given = at(0, { text, rows: at(1, [at(2, { names: at(3, names) })]) });
    expect(JSON.parse(await call(given))).toEqual({ text, rows: [{ names }] });
  });
  await fc.assert(property, { seed: 1 });
});

test("one item stands for a list of it, and what fits no reading is an error", async () => {
  expect(JSON.parse(await call({ text: "", rows: { names: "404" } })).rows).toEqual([{ names: ["404"] }]);
  expect(await call({ text: "", rows: "[{" })).toMatch(/^Error: missing or of the wrong type: rows/);
});
