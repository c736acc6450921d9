import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../../test/kit/serve.js";
import { examineServer } from "./examine-server.js";
import { openServer } from "./open-server.js";

/** Like Ollama, it loads the model again whenever a request's window is not the loaded one. */
async function scriptedOllama({ usual = 4096, length = 131_072, memory = Infinity, shown = {}, said = {} }) {
  const loads: number[] = [];
  let window: number | undefined;
  const { endpoint: baseUrl } = await serve(async (request, response) => {
    if (request.url === "/api/generate" || request.url === "/api/chat") {
      const asked = Math.min((await json(request)).options.num_ctx ?? usual, length);
      if (asked !== window) loads.push(asked);
      window = asked > memory ? undefined : asked;
      if (!window) return response.writeHead(500).end('{"error":"model requires more system memory"}');
    }
    const documents = {
      "/v1/models": { data: [] },
      "/api/tags": { models: [{ name: "m:latest" }] },
      "/api/ps": { models: window ? [{ name: "m:latest", context_length: window }] : [] },
      "/api/show": {
        capabilities: ["completion", "tools"],
        model_info: { "general.architecture": "llama", "llama.context_length": length },
        ...shown,
      },
      "/api/chat": { message: { content: "hi", ...said }, done: true },
    };
    response.end(JSON.stringify(documents[request.url] ?? {}));
  });
  return { source: { kind: "server", api: "openai", baseUrl }, loads };
}

async function windowAfterAsking(source) {
  const model = await openServer(source, {});
  onTestFinished(() => model.close());
  expect(await model.ask({ messages: [{ role: "user", content: "hello" }] })).toMatchObject({ text: "hi" });
  return model.contextTokens;
}

test.each([
  ["room for a conversation", {}, undefined, [4096, 16_384]],
  ["no more than its own length", { length: 8192 }, undefined, [4096, 8192]],
  ["the server's default, where that is larger", { usual: 32_768 }, undefined, [32_768]],
  ["the default, if it has no tools", { shown: { capabilities: ["completion"] } }, undefined, [4096]],
  ["the default, if the server does not say", { shown: { capabilities: undefined } }, undefined, [4096]],
  ["its Modelfile's window", { usual: 6000, shown: { parameters: "top_k 9\nnum_ctx   6000" } }, undefined, [6000]],
  ["a smaller window that the user names", {}, 2048, [2048]],
  ["a larger window that the user names", {}, 40_000, [40_000]],
  ["its own length, if the user names more", { length: 8192 }, 40_000, [8192]],
])("Ollama's model gets %s, and keeps it", async (_, traits, contextTokens, expected) => {
  const { source, loads } = await scriptedOllama(traits);
  expect(await windowAfterAsking({ ...source, contextTokens })).toBe(expected.at(-1));
  expect(await windowAfterAsking({ ...source, contextTokens })).toBe(expected.at(-1));
  expect(loads).toEqual(expected);
});

test("a window that Ollama has no memory for gives way to its default", async () => {
  const { source, loads } = await scriptedOllama({ memory: 8192 });
  expect(await windowAfterAsking(source)).toBe(4096);
  expect(loads).toEqual([4096, 16_384, 4096]);
});

test("doctor names the window that a run would ask Ollama for, and loads nothing", async () => {
  const { source, loads } = await scriptedOllama({});
  await windowAfterAsking({ ...source, contextTokens: 4096 });
  expect(await examineServer(source)).toMatchObject({ report: { contextTokens: 16_384 }, faults: [] });
  expect(loads).toEqual([4096]);
});

test.each([
  [{ function: "search", arguments: { pattern: "fee" } }, { pattern: "fee" }],
  [{ pattern: "search" }, { pattern: "search" }],
  [{ arguments: { pattern: "fee" } }, { arguments: { pattern: "fee" } }],
])("arguments that Ollama gives as %j are read as %j", async (given, meant) => {
  const { source } = await scriptedOllama({
    said: { tool_calls: [{ function: { name: "search", arguments: given } }] },
  });
  const model = await openServer(source, {});
  onTestFinished(() => model.close());
  const tools = [{ name: "search", description: "Searches.", parameters: { type: "object" } }];
  const reply = await model.ask({ messages: [{ role: "user", content: "Look." }], tools });
  expect(reply).toMatchObject({ calls: [{ name: "search", input: JSON.stringify(meant) }] });
});
