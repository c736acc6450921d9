import { json } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../../test/kit/serve.js";
import { keyVariables } from "../../config/providers.js";
import { Secret } from "../../config/settings.js";
import { replyOf } from "../ask-model.js";
import { asMessage } from "../model.js";
import { usualPatience } from "./back-off.js";
import { examineServer } from "./examine-server.js";
import { gatherParts } from "./gather-parts.js";
import { openServer } from "./open-server.js";

const tools = [{ name: "read", description: "Reads a file.", parameters: { type: "object", properties: {} } }];
const look = { role: "user", content: "Look." };
const results = ({ calls }, content = "the file") => calls.map((call) => ({ role: "tool", content, call }));

/** Answers the nth request with `events(n)`. */
async function open(provider, events, more = {}) {
  const requests = [];
  const { endpoint } = await serve(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(404).end();
    requests.push({ url: request.url, headers: request.headers, body: await json(request) });
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(requests.length)) response.write(`data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  const model = await openServer(
    { kind: "server", provider, baseUrl: endpoint, model: "m", ...more },
    { patience: { ...usualPatience, busy: 0 } },
  );
  onTestFinished(() => model.close());
  return { requests, ask: (...messages) => model.ask({ messages: [look, ...messages.flat()], tools }) };
}

const chat = (delta, finish_reason = "stop") => [{ choices: [{ index: 0, delta, finish_reason }] }];

function claude(...blocks) {
  const stop_reason = blocks.some(([{ type }]) => type === "tool_use") ? "tool_use" : "end_turn";
  return [
    { type: "message_start", message: { id: "1", model: "m", role: "assistant", usage: { input_tokens: 12 } } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: "content_block_start", index, content_block },
      ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
    { type: "message_stop" },
  ];
}
const thinking = (signature) => [
  { type: "thinking", thinking: "" },
  { type: "signature_delta", signature },
];
const use = (id) => [{ type: "tool_use", id, name: "read", input: {} }];

test.each([
  ["anthropic", "/v1/messages", { "x-api-key": "given" }],
  ["openai", "/v1/responses", { authorization: "Bearer given" }],
  ["google", "/v1beta/models/m:streamGenerateContent?alt=sse", { "x-goog-api-key": "given" }],
  ["openrouter", "/v1/chat/completions", { authorization: "Bearer given" }],
  ["deepseek", "/chat/completions", { authorization: "Bearer given" }],
])("%s is asked at %s with the key that was given, and no other", async (provider, url, keyHeader) => {
  for (const variable of keyVariables) vi.stubEnv(variable, "ambient");
  onTestFinished(() => vi.unstubAllEnvs());
  for (const apiKey of [Secret.from("given"), undefined]) {
    const { requests, ask } = await open(provider, () => [], { apiKey });
    expect(await ask()).toMatchObject({ flaw: expect.stringContaining("cut off") });
    const sent = Object.entries(requests[0].headers).filter(([name]) => /key|authorization/.test(name));
    expect([requests[0].url, Object.fromEntries(sent)]).toEqual([url, apiKey ? keyHeader : {}]);
  }
});

test("Claude's blocks all go back, but its thinking only while nothing before it has changed", async () => {
  const hidden = [{ type: "redacted_thinking", data: "sealed" }];
  const { requests, ask } = await open("anthropic", (n) => claude(thinking(`a${n}`), use(`t${n}`), hidden));
  const blocks = () =>
    requests
      .at(-1)
      .body.messages.filter(({ role }) => role === "assistant")
      .map(({ content }) => content.map(({ signature, id, data }) => signature ?? id ?? data).sort());
  const one = await ask();
  const two = await ask(asMessage(one), results(one));
  expect(blocks()).toEqual([["a1", "sealed", "t1"]]);

  const trimmed = [asMessage(one), ...results(one, "(Left out.)"), asMessage(two), ...results(two)];
  const three = await ask(trimmed);
  await ask(trimmed, asMessage(three), results(three));
  expect(blocks()).toEqual([["a1", "sealed", "t1"], ["t2"], ["a3", "sealed", "t3"]]);
});

test.each([[[]], [[[{ type: "text", text: "" }]]], [[thinking("a")]]])(
  "a reply that says nothing goes back with words: %j",
  async (blocks) => {
    const { requests, ask } = await open("anthropic", () => claude(...blocks));
    await ask(asMessage(await ask()), look);
    expect(requests[1].body.messages[1].content.at(-1)).toEqual({ type: "text", text: "(nothing)" });
  },
);

test("OpenAI's reply is whole with no finish reason, and its reasoning goes back without being stored", async () => {
  const item = { type: "reasoning", id: "rs_1", encrypted_content: "sealed" };
  const events = [
    { type: "response.output_item.added", output_index: 0, item: { ...item, encrypted_content: null } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { usage: { input_tokens: 9, output_tokens: 5 } } },
  ];
  const { requests, ask } = await open("openai", (n) => (n === 1 ? events : events.slice(0, -1)));
  const reply = await ask();
  expect(reply).toMatchObject({ flaw: undefined, brokeOff: false });
  expect(await ask(asMessage(reply), look)).toMatchObject({ brokeOff: true });
  expect(requests[1].body).toMatchObject({ store: false, tools: [{ strict: false }] });
  expect(requests[1].body.input[1]).toMatchObject(item);
});

test.each(["deepseek", undefined])("DeepSeek through %s gets reasoning on every turn", async (provider) => {
  const events = (n) => chat({ content: "Soon.", reasoning_content: n === 1 ? "hm" : undefined });
  const { requests, ask } = await open(provider, events, { model: "deepseek-v4-pro" });
  const said = [asMessage(await ask()), look];
  await ask(said, asMessage(await ask(said)), look);
  const replies = requests[2].body.messages.filter(({ role }) => role === "assistant");
  expect(replies.map((reply) => reply.reasoning_content)).toEqual(["hm", ""]);
});

test("OpenRouter gets its details back from a turn with no call, and is asked to cache", async () => {
  const reasoning_details = [{ type: "reasoning.encrypted", data: "sealed" }];
  const { requests, ask } = await open("openrouter", () => chat({ content: "Soon.", reasoning_details }));
  await ask(asMessage(await ask()), look);
  expect(requests[1].body).toMatchObject({
    cache_control: { type: "ephemeral" },
    messages: [{}, { reasoning_details }, {}],
  });
});

test("after a change of model, a reply goes back as its words alone", async () => {
  const reasoning_details = [{ type: "reasoning.encrypted", data: "sealed" }];
  const events = () => chat({ content: "Soon.", reasoning_details });
  const [first, second] = [await open("openrouter", events), await open("openrouter", events, { model: "other" })];
  await second.ask(asMessage(await first.ask()), look);
  expect(second.requests[0].body.messages[1].content).toBe("Soon.");
  expect(JSON.stringify(second.requests[0].body)).not.toContain("sealed");
});

test.each(["Bad key", "Rate limit for"])("a key that an error inside a stream quotes is hidden: %s", async (words) => {
  const events = () => [{ error: { message: `${words} sk-12345678` } }];
  const { ask } = await open(undefined, events, { apiKey: Secret.from("sk-12345678") });
  const { flaw, reason } = await ask();
  expect(flaw ?? reason).toContain(`${words} [key]`);
});

test("doctor names a provider's missing variable, and says which key a refusing server gets", async () => {
  const { endpoint: baseUrl } = await serve((_, response) => response.writeHead(401).end());
  const source = { kind: "server", provider: "anthropic", baseUrl, model: "m" };
  const fixOf = async (missingKey) => (await examineServer({ ...source, missingKey })).faults[0].fix;
  expect(await fixOf("ANTHROPIC_API_KEY")).toBe("export ANTHROPIC_API_KEY");
  expect(await fixOf("sk_typed_by_mistake")).not.toContain("sk_");
  expect(await fixOf(undefined)).toMatch(/^check the key: .*--api-key-env$/);
});

test("a call that OpenRouter's stream breaks off in is not used", async () => {
  const call = { index: 0, id: "c", type: "function", function: { name: "read", arguments: '{"pa' } };
  const { ask } = await open("openrouter", () => chat({ tool_calls: [call] }, null));
  expect(await ask()).toMatchObject({ flaw: expect.stringContaining("cut off"), brokeOff: true });
});

test.each([
  ["anthropic", '{"type":"thinking","thinking":"hm","signature":"signed"}'],
  ["google", '"thoughtSignature":"signed"'],
  [undefined, '"thought_signature":"signed"'],
])("reasoning that an older journal holds on a call goes back to %s", async (provider, expected) => {
  const calls = [{ id: "c", name: "read", input: "{}", reasoning: "hm", signature: "signed" }];
  const reply = replyOf({ blobs: { text: (id) => id } }, { reply: "", calls });
  const { requests, ask } = await open(provider, () => []);
  await ask(asMessage(reply), results(reply));
  expect(JSON.stringify(requests[0].body)).toContain(expected);
});

test("parts are the same however a stream cuts them, also where it uses one id for all", () => {
  const part = fc.record({ type: fc.constantFrom("text", "reasoning"), pieces: fc.array(fc.string()), mark: fc.nat() });
  const property = fc.property(fc.array(part), (parts) => {
    const gathered = gatherParts();
    for (const { type, pieces, mark } of parts) {
      gathered.add({ type: `${type}-start`, id: "0", providerMetadata: { p: { mark, absent: undefined } } });
      for (const delta of pieces) gathered.add({ type: `${type}-delta`, id: "0", delta });
      gathered.add({ type: `${type}-end`, id: "0" });
    }
    expect(gathered.original().parts).toEqual(
      parts.map(({ type, pieces, mark }) => ({ type, text: pieces.join(""), metadata: { p: { mark } } })),
    );
  });
  fc.assert(property, { seed: 1 });
});
