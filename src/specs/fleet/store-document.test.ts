import fc from "fast-check";
import { expect, test } from "vitest";
import { ScratchProject } from "../../../test/kit/scratch-project.js";
import { orderSchema } from "./order.js";
import { parcelSchema } from "./parcel.js";
import { loadDocument, storeDocument } from "./store-document.js";

const parcelOf = (text, task = "one") => ({
  entries: [{ v: 1, at: "2026-01-02T08:00:00.000Z", type: "rollback_started", task, reason: text }],
  blobs: [],
  plan: text,
  spent: { tokens: 1, usd: 0.5 },
});

test("any text comes back from a parcel as it went in", async () => {
  const { root } = new ScratchProject({ ".gitattributes": "* text eol=crlf\n" }).commit();
  const property = fc.asyncProperty(fc.string({ unit: "binary" }), async (text) => {
    const parcel = parcelOf(`${text}\r\n`);
    expect(await loadDocument(root, await storeDocument(root, parcel, "HEAD"), parcelSchema)).toEqual(parcel);
  });
  await fc.assert(property, { seed: 1, numRuns: 10 });
});

test("a newer version, a path for an id, and a commit that is no document are refused", async () => {
  const { root } = new ScratchProject({ "fleet.json": "{ cut" }).commit();
  const documents = [{ ...parcelOf(""), version: 2 }, parcelOf("", "../elsewhere")];
  const commits = await Promise.all(documents.map((document) => storeDocument(root, document, "HEAD")));
  for (const commit of [...commits, "HEAD"]) {
    await expect(loadDocument(root, commit, parcelSchema)).rejects.toThrow(/cannot read fleet\.json/);
  }
});

test("no other JSON passes for an order or a parcel", () => {
  const refused = (value) => [orderSchema, parcelSchema].every((schema) => !schema.safeParse(value).success);
  fc.assert(fc.property(fc.jsonValue(), refused), { seed: 1 });
});
