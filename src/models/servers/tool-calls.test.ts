import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { calling, scriptedServer, streamDeltas } from "../../../test/kit/scripted-server.js";
import { serve } from "../../../test/kit/serve.js";
import { askEmbedded } from "../embedded/open-embedded.js";
import { asMessage } from "../model.js";
import { queueRequests } from "../queue-requests.js";
import { openPool } from "./open-pool.js";
import { openServer } from "./open-server.js";

const parameters = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const read = { name: "read", description: "Reads a file.", parameters };
const first = { messages: [{ role: "user", content: "Look." }], tools: [read] };

const after = (request, reply) => ({
  ...request,
  messages: [
    ...request.messages,
    asMessage(reply),
    ...reply.calls.map((call) => ({ role: "tool", content: "the file", call })),
  ],
});
const source = (baseUrl, more = {}) => ({ kind: "server", baseUrl, ...more });
const refusing = (status, message) => (response) =>
  response.writeHead(status).end(JSON.stringify({ error: { message } }));
const wholeCall = (more = {}) => ({ function: { name: "read", arguments: '{"path":"a"}' }, ...more });

async function open(baseUrl, more = {}) {
  const model = await openServer(source(baseUrl, more), {});
  onTestFinished(() => model.close());
  return model;
}

async function scripted(lines, more = {}) {
  const { url, requests } = await scriptedServer({ "": lines });
  return { model: await open(url, more), requests };
}

test("calls are collected as they stream, and each request extends the one before", async () => {
  const { model, requests } = await scripted(calling(["read", { path: "a".repeat(99) }], ["read", { path: "b" }]));
  let heard = "";
  const reply = await model.ask({ ...first, onText: (piece) => (heard += piece) });
  expect(reply).toMatchObject({ text: "", flaw: undefined, calls: [{ name: "read" }, { input: '{"path":"b"}' }] });
  expect(heard).toContain(`read {"path":"${"a".repeat(99)}"}`);

  const second = after(first, reply);
  await model.ask(after(second, await model.ask(second)));
  const [, { body }, { body: later }] = requests;
  expect(body.tools).toEqual([{ type: "function", function: read }]);
  expect(body.messages[1].tool_calls[1]).toMatchObject({
    id: reply.calls[1].id,
    function: { arguments: '{"path":"b"}' },
  });
  expect(body.messages[3]).toEqual({ role: "tool", tool_call_id: reply.calls[1].id, content: "the file" });
  expect(JSON.stringify(later.messages.slice(0, 4))).toBe(JSON.stringify(body.messages));
});

test.each([
  ['{"path": "a', { malformed: '{"path": "a' }],
  ["[1]", { malformed: "[1]" }],
  ["null", { malformed: "null" }],
  ["", {}],
  ['{"path":"\\ud83d"}', { path: "\uFFFD" }],
])("the arguments %j reach the caller as written, and go back as an object", async (input, sent) => {
  const { model, requests } = await scripted(calling(["fs.read", input]));
  const reply = await model.ask(first);
  expect(reply).toMatchObject({ flaw: undefined, calls: [{ name: "fs.read", input }] });
  await model.ask(after(first, reply));
  expect(requests[1].body.messages[1].tool_calls[0].function).toEqual({
    name: "fs_read",
    arguments: JSON.stringify(sent),
  });
});

test("ids that are missing or repeated become unique in the conversation", async () => {
  const tool_calls = [{ id: "0" }, { id: "0" }, {}].map((more, index) => wholeCall({ index, ...more }));
  const { model } = await scripted((response) => streamDeltas(response, [{ tool_calls }], "stop"));
  const reply = await model.ask(first);
  const next = await model.ask(after(first, reply));
  expect(new Set([...reply.calls, ...next.calls].map(({ id }) => id).filter(Boolean)).size).toBe(6);
});

test.each([
  ["is cut off", (response) => streamDeltas(response, [{ tool_calls: [wholeCall()] }], "length"), /token limit/],
  ["repeats itself", calling(["read", { path: "and again ".repeat(3000) }]), /repeating/],
  ["the server cannot parse", refusing(500, "error parsing tool call: raw='{'"), /could not read/],
])("a call that %s is a flaw, and is not handed on", async (_, line, flaw) => {
  const reply = await (await scripted(line)).model.ask(first);
  expect(reply.flaw).toMatch(flaw);
  expect(reply.calls).toBeUndefined();
});

test("definitions and arguments count where the server gives no usage", async () => {
  const tool_calls = [{ function: { name: "read", arguments: JSON.stringify({ path: "a".repeat(300) }) } }];
  const document = JSON.stringify({ choices: [{ message: { tool_calls }, finish_reason: "tool_calls" }] });
  const { model } = await scripted((response) =>
    response.writeHead(200, { "content-type": "application/json" }).end(document),
  );
  const { usage, calls } = await model.ask(first);
  expect(calls).toHaveLength(1);
  expect(usage.promptTokens).toBeGreaterThan(40);
  expect(usage.completionTokens).toBeGreaterThan(100);
});

test("definitions take room in a shared window", () => {
  let started = 0;
  const ask = queueRequests({ slots: 2, sharedTokens: 60 }, () => new Promise(() => started++));
  void ask(first);
  void ask(first);
  expect(started).toBe(1);
});

test("reasoning and a signature go back with their call, and reasoning is left out for a server that refuses it", async () => {
  const extra_content = { google: { thought_signature: "signed" } };
  const deltas = [{ reasoning_content: "hm" }, { tool_calls: [wholeCall({ extra_content })] }];
  const { model, requests } = await scripted([
    (response) => streamDeltas(response, deltas, "tool_calls"),
    refusing(400, "property 'reasoning_content' is unsupported"),
    "done",
  ]);
  expect(await model.ask(after(first, await model.ask(first)))).toMatchObject({ text: "done" });
  expect(requests[1].body.messages[1]).toMatchObject({ reasoning_content: "hm", tool_calls: [{ extra_content }] });
  expect(requests[2].body.messages[1]).not.toHaveProperty("reasoning_content");
});

test.each([
  [400, "library/m:latest does not support tools"],
  [500, "tools param requires --jinja flag"],
  [400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'],
  [404, "No endpoints found that support tool use."],
  [422, "Function calling is not enabled for this model"],
])("%i %s refuses tools at once, and no other request", async (status, message) => {
  const { model, requests } = await scripted([refusing(status, message), "hi"]);
  expect(await model.ask(first)).toMatchObject({ code: "tools_refused", reason: expect.stringContaining(message) });
  expect(await model.ask({ messages: first.messages })).toMatchObject({ text: "hi" });
  expect(requests).toHaveLength(2);
});

test.each([
  [400, "The maximum context length is 10 tokens. You sent 20 of text input, 5 of tool input"],
  [404, "model 'a-tool-user' not found"],
])("%i %s is no refusal of tools", async (status, message) => {
  const { url } = await scriptedServer(
    { "": refusing(status, message) },
    { "/v1/models": { data: [{ id: "a-tool-user" }] } },
  );
  expect(await (await open(url)).ask(first)).toMatchObject({ code: "server_refused" });
});

test("a refusal of tools is found in the provider's words that OpenRouter passes on", async () => {
  const error = { message: "Provider returned error", metadata: { raw: "tools are not supported" } };
  const { model } = await scripted((response) => response.writeHead(400).end(JSON.stringify({ error })));
  expect(await model.ask(first)).toMatchObject({ code: "tools_refused" });
});

test("a pool asks its other servers, and keeps the one that refuses tools", async () => {
  const refusal = refusing(500, "tools param requires --jinja flag");
  const plain = await scriptedServer({ Look: refusal, "": "hi" });
  const able = await scriptedServer({ "": [calling(["read", {}]), refusal] });
  const pool = await openPool({ kind: "pool", servers: [source(plain.url), source(able.url)] }, {});
  onTestFinished(() => pool.close());
  expect(await pool.ask(first)).toMatchObject({ server: able.url, calls: [{ name: "read" }] });
  expect(await pool.ask(first)).toMatchObject({ code: "tools_refused" });
  expect(await pool.ask({ messages: [{ role: "user", content: "hello" }] })).toMatchObject({ server: plain.url });
});

test("the embedded runtime refuses tools before it touches the model", async () => {
  expect(await askEmbedded(undefined, undefined, "m", first)).toMatchObject({ code: "tools_refused" });
});

test("Ollama gets tools, calls and results in its own form", async () => {
  const bodies = [];
  const called = { name: "read", arguments: { path: "a" } };
  const { endpoint } = await serve(async (request, response) => {
    const models = [{ name: "m", context_length: 4096 }];
    if (request.url !== "/api/chat") return response.end(JSON.stringify({ data: [], models }));
    bodies.push(await json(request));
    response.end(JSON.stringify({ message: { thinking: "hm", tool_calls: [{ function: called }] }, done: true }));
  });
  const model = await open(endpoint);
  const reply = await model.ask(first);
  expect(reply).toMatchObject({
    flaw: undefined,
    calls: [{ id: expect.stringMatching(/^\w{9}$/), input: '{"path":"a"}' }],
  });
  await model.ask(after(first, reply));
  const [{ id }] = reply.calls;
  expect(bodies[1].tools).toEqual([{ type: "function", function: read }]);
  expect(bodies[1].messages.slice(1)).toEqual([
    { role: "assistant", content: "", thinking: "hm", tool_calls: [{ id, function: called }] },
    { role: "tool", content: "the file", tool_name: "read", tool_call_id: id },
  ]);
});

test("Anthropic's API gets its signed thinking back, and is asked to cache", async () => {
  const bodies = [];
  const block = (index, content_block, ...deltas) => [
    { type: "content_block_start", index, content_block },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
  const use = { type: "tool_use", id: "toolu_1", name: "read" };
  const events = [
    { type: "message_start", message: { id: "1", model: "scripted", role: "assistant", usage: { input_tokens: 12 } } },
    ...block(
      0,
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: "hm" },
      { type: "signature_delta", signature: "signed" },
    ),
    ...block(1, { ...use, input: {} }, { type: "input_json_delta", partial_json: '{"path":"a"}' }),
    { type: "message_delta", delta: { stop_reason: "tool_use" }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ];
  const { endpoint } = await serve(async (request, response) => {
    bodies.push(await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  const model = await open(endpoint, { provider: "anthropic", model: "claude-sonnet-4-5" });
  await model.ask(after(first, await model.ask(first)));
  expect(bodies[1]).toMatchObject({
    cache_control: { type: "ephemeral" },
    tools: [{ name: "read", input_schema: parameters }],
  });
  expect(bodies[1].messages.slice(1)).toMatchObject([
    {
      role: "assistant",
      content: [
        { type: "thinking", thinking: "hm", signature: "signed" },
        { ...use, input: { path: "a" } },
      ],
    },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_1", content: "the file" }] },
  ]);
});
