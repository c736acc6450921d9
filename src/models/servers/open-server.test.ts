import { once } from "node:events";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { scriptedServer } from "../../../test/kit/scripted-server.js";
import { serve } from "../../../test/kit/serve.js";
import { Secret } from "../../config/settings.js";
import { usualPatience } from "./back-off.js";
import { openServer } from "./open-server.js";

const hello = {
  messages: [
    { role: "system", content: "Be brief." },
    { role: "user", content: "hello" },
  ],
};

async function open(source, options = {}) {
  const model = await openServer({ kind: "server", ...source }, options);
  onTestFinished(() => model.close?.());
  return model;
}

test("back-off that runs out stops with the server's reason", async () => {
  const server = await scriptedServer({ "": (response) => response.writeHead(503).end("queue is full") });
  const model = await open({ baseUrl: server.url }, { patience: { ...usualPatience, busy: 120 } });
  expect(await model.ask(hello)).toMatchObject({
    code: "server_unavailable",
    reason: expect.stringContaining("queue is full"),
  });
  expect(server.requests).toHaveLength(3);
});

test("a server that is loading gets more patience than a busy one", async () => {
  const server = await scriptedServer({ "": [(response) => response.writeHead(503).end("Loading model"), "hi"] });
  const model = await open({ baseUrl: server.url }, { patience: { ...usualPatience, busy: 0 } });
  expect(await model.ask(hello)).toMatchObject({ text: "hi" });
});

test("Anthropic's API gets its key and a schema, and its reply is read", async () => {
  const seen = [];
  const { endpoint: baseUrl } = await serve(async (request, response) => {
    seen.push({ url: request.url, headers: request.headers, body: await json(request) });
    const events = [
      {
        type: "message_start",
        message: { id: "1", model: "scripted", role: "assistant", usage: { input_tokens: 12 } },
      },
      { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index: 0, delta: { type: "text_delta", text: '{"a":1}' } },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 5 } },
      { type: "message_stop" },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  const model = await open({ provider: "anthropic", baseUrl, model: "claude-sonnet-4-5", apiKey: Secret.from("key") });
  const schema = { name: "plan", schema: { type: "object", properties: { a: { type: "number" } } } };
  expect(await model.ask({ ...hello, schema })).toMatchObject({
    text: '{"a":1}',
    flaw: undefined,
    usage: { promptTokens: 12, completionTokens: 5 },
  });
  expect(seen).toMatchObject([
    { url: "/v1/messages", headers: { "x-api-key": "key" }, body: { max_tokens: 32_000, stream: true } },
  ]);
  expect(JSON.stringify(seen[0].body)).toContain('"a":{"type":"number"}');
});

test("a rate limit that opens Anthropic's stream and does not pass stops as a busy server does", async () => {
  const event = { type: "error", error: { type: "rate_limit_error", message: "Not so fast" } };
  const { endpoint: baseUrl, requests } = await serve((_, response) =>
    response.end(`data: ${JSON.stringify(event)}\n\n`),
  );
  const source = { provider: "anthropic", baseUrl, model: "claude-sonnet-4-5", apiKey: Secret.from("key") };
  const model = await open(source, { patience: { ...usualPatience, busy: 120 } });
  expect(await model.ask(hello)).toEqual({
    kind: "stop",
    code: "server_unavailable",
    reason: `${baseUrl} answered 429: Not so fast`,
  });
  expect(requests).toHaveLength(3);
});

test("Ollama is asked through its own API, with truncation off", async () => {
  const bodies = [];
  const { endpoint: baseUrl } = await serve(async (request, response) => {
    const models = [{ name: "m", context_length: 4096 }];
    if (request.url !== "/api/chat") return response.end(JSON.stringify({ data: [], models }));
    bodies.push(await json(request));
    response.write('{"message":{"thinking":"hm"}}\n{"message":{"con');
    response.end('tent":"hi"}}\n{"done":true,"done_reason":"stop","prompt_eval_count":9,"eval_count":2}\n');
  });
  expect(await (await open({ baseUrl })).ask(hello)).toMatchObject({
    text: "hi",
    reasoning: "hm",
    flaw: undefined,
    usage: { promptTokens: 9, completionTokens: 2 },
  });
  expect(bodies).toMatchObject([{ truncate: false, shift: false, options: { num_ctx: 4096 } }]);
});

test("LM Studio's empty 200 is explained", async () => {
  const routes = { "/api/v1/models": { models: [{ key: "m", type: "llm", loaded_instances: [] }] } };
  const server = await scriptedServer({ "": (response) => response.end() }, routes);
  expect((await (await open({ baseUrl: server.url })).ask(hello)).flaw).toMatch(/does not fit/);
});

test.each([
  ["repeats itself", () => ({ content: "Let me try again.\n" }), undefined, /reply .* repeating/],
  ["reasons in a circle", () => ({ reasoning_content: "Wait, no. " }), undefined, /reasoning .* repeating/],
  ["rambles", (count) => ({ content: `Thought ${count}. ` }), 1000, /window of 1000/],
])("a model that %s is hung up on", async (_, delta, contextTokens, flaw) => {
  let closed: Promise<unknown> | undefined;
  const endless = (response) => {
    closed = once(response, "close");
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (let count = 0; count < 2000; count += 1)
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: delta(count) }] })}\n\n`);
  };
  const server = await scriptedServer({ "": endless });
  const reply = await (await open({ baseUrl: server.url, contextTokens })).ask(hello);
  expect(reply.flaw).toMatch(flaw);
  expect(reply.text.length).toBeLessThan(7000);
  await closed;
});
