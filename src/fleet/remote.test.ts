import fc from "fast-check";
import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { orderSchema } from "./order.js";
import { loadDocument, storeDocument } from "./remote.js";
import { sprintStateSchema } from "./sprint-state.js";

const stateOf = (text, task = "one") => ({
  entries: [{ v: 1, at: "2026-01-02T08:00:00.000Z", type: "rollback_started", task, reason: text }],
  blobs: [],
  plan: text,
  spent: { tokens: 1, usd: 0.5 },
});

test("any text comes back from a state as it went in", async () => {
  const { root } = new ScratchProject({ ".gitattributes": "* text eol=crlf\n" }).commit();
  const property = fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
    const state = stateOf(`${text}\r\n`);
    expect(await loadDocument(root, await storeDocument(root, state, "HEAD"), sprintStateSchema)).toEqual(state);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

test("a newer version, a path for an id, and a commit that is no document are refused", async () => {
  const { root } = new ScratchProject({ "fleet.json": "{ cut" }).commit();
  const documents = [{ ...stateOf(""), version: 2 }, stateOf("", "../elsewhere")];
  const commits = await Promise.all(documents.map((document) => storeDocument(root, document, "HEAD")));
  for (const commit of [...commits, "HEAD"]) {
    await expect(loadDocument(root, commit, sprintStateSchema)).rejects.toThrow(/cannot read fleet\.json/);
  }
});

test("no other JSON passes for an order or a state", () => {
  const refused = (value) => [orderSchema, sprintStateSchema].every((schema) => !schema.safeParse(value).success);
  fc.assert(fc.property(fc.jsonValue(), refused), { seed: 1 });
});
