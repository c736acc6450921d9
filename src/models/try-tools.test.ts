import { expect, test } from "vitest";
import { toolsRefused } from "./model.js";
import { tryTools } from "./try-tools.js";

const usage = { promptTokens: 10, completionTokens: 2 };
const said = (text, more) => ({ kind: "reply", text, usage, milliseconds: 1, ...more });
const called = said("", { calls: [{ id: "1", name: "read", input: '{"path":"ticket.txt"}' }] });
const refused = { kind: "stop", code: "server_refused", reason: "400" };

test.for([
  ["a refused request", [refused], { answers: false }, "error server_refused"],
  [
    "a server without tools",
    [toolsRefused("no"), said("OK")],
    { answers: true, callsTools: false },
    "warning tools_refused",
  ],
  ["words for a call", [said("I would read it.")], { answers: true, callsTools: false }, "warning no_tool_call"],
  ["a refused second turn", [called, refused], { callsTools: true, readsResults: false }, "error server_refused"],
  [
    "a made-up answer",
    [called, said("It is 7.")],
    { readsResults: false, promptTokens: 20 },
    "warning tool_result_unread",
  ],
])("%s is told apart", async ([, replies, seen, fault]) => {
  const { trial, faults } = await tryTools({ name: "scripted", ask: async () => replies.shift() });
  expect(trial).toMatchObject(seen);
  expect(faults.map(({ severity, code }) => `${severity} ${code}`)).toEqual([fault]);
});
