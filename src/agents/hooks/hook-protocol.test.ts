import fc from "fast-check";
import { expect, test } from "vitest";
import { readHookInput } from "./hook-protocol.js";

test.for(["session_id", "sessionId", "conversation_id"])("%s names the session, also after a BOM", (key) => {
  expect(readHookInput(`\uFEFF{"${key}":"s"}\r\n`).sessionId).toBe("s");
});

test("any input gives an id that is text, or none", () => {
  const events = fc.jsonValue().map((id) => JSON.stringify({ session_id: id, workspace_roots: id }));
  const holds = (text) => ["string", "undefined"].includes(typeof readHookInput(text).sessionId);
  fc.assert(fc.property(fc.oneof(fc.string(), fc.json(), events), holds), { seed: 1 });
});
