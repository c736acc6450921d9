import fc from "fast-check";
import { expect, test } from "vitest";
import { readHookInput, writeHookAnswer } from "./hook-protocol.js";

test.for(["session_id", "sessionId", "conversation_id"])("%s names the session, also after a BOM", (key) => {
  expect(readHookInput(`\uFEFF{"${key}":"s"}\r\n`).sessionId).toBe("s");
});

test("any input gives an id that is text, or none", () => {
  const events = fc.jsonValue().map((id) => JSON.stringify({ session_id: id, workspace_roots: id }));
  const holds = (text) => ["string", "undefined"].includes(typeof readHookInput(text).sessionId);
  fc.assert(fc.property(fc.oneof(fc.string(), fc.json(), events), holds), { seed: 1 });
});

test("only VS Code is given the nested decision, which Codex would refuse", () => {
  const answer = (event) =>
    JSON.parse(writeHookAnswer({ reason: "red" }, readHookInput(JSON.stringify(event)).dialect));
  const stop = { hook_event_name: "Stop", session_id: "s" };
  expect(answer(stop)).toEqual({ decision: "block", reason: "red" });
  expect(answer({ ...stop, timestamp: "2026-03-01T09:00:00Z" }).hookSpecificOutput).toMatchObject({
    decision: "block",
  });
});
