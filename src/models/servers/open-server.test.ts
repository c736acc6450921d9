import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { scriptedServer } from "../../../test/kit/scripted-server.js";
import { serve } from "../../../test/kit/serve.js";
import { Secret } from "../../config/secret.js";
import { usualPatience } from "./back-off.js";
import { openServer } from "./open-server.js";

const hello = {
  messages: [
    { role: "system", content: "Be brief." },
    { role: "user", content: "hello" },
  ],
};

async function open(source, options = {}) {
  const model = await openServer({ kind: "server", api: "openai", ...source }, options);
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

test("Ollama's model is loaded first, so that its real window is the limit", async () => {
  const running = [];
  const { endpoint: baseUrl } = await serve(async (request, response) => {
    if (request.url === "/api/generate") running.push({ name: (await json(request)).model, context_length: 4096 });
    const documents = {
      "/v1/models": { data: [] },
      "/api/tags": { models: [{ name: "m:latest" }] },
      "/api/ps": { models: running },
    };
    response.end(JSON.stringify(documents[request.url] ?? {}));
  });
  expect(await open({ baseUrl })).toMatchObject({ name: "m:latest", contextTokens: 4096 });
  expect(await open({ baseUrl, contextTokens: 32_000 })).toMatchObject({ contextTokens: 4096 });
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
  const model = await open({ api: "anthropic", baseUrl, model: "claude-sonnet-4-5", apiKey: Secret.from("key") });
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
