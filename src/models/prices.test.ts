import { expect, onTestFinished, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { scriptedServer } from "../../test/kit/scripted-server.js";
import { serve } from "../../test/kit/serve.js";
import { loadSettings } from "../config/load-settings.js";
import { dollars } from "../formats/figures.js";
import { lookUp } from "./catalogue.js";
import { openModels } from "./open-models.js";
import { costOf, reportedCost, requirePrice } from "./prices.js";

const hello = { messages: [{ role: "user", content: "hello" }], temperature: 0.2 };
const usage = { promptTokens: 100_000, cachedTokens: 80_000, cacheWriteTokens: 10_000, completionTokens: 1000 };
const settingsOf = (flags) => loadSettings(new ScratchProject().root, flags, {}).settings;
const listingOf = async (provider, name) => (await lookUp({ provider, baseUrl: "http://proxy.example" }, name)).listing;

function open(flags) {
  const models = openModels(settingsOf(flags));
  onTestFinished(() => models.close());
  return models.builder();
}

test("the catalogue has a provider's window, and prices its cache and its long prompts", async () => {
  const listing = await listingOf("anthropic", "claude-sonnet-4-5-20250929");
  expect(listing.contextTokens).toBe(200_000);
  expect(costOf({ usage }, undefined, listing)).toBeCloseTo(0.03 + 0.024 + 0.0375 + 0.015, 8);
  expect(listing.costOf({ promptTokens: 300_000, completionTokens: 0 })).toBeCloseTo(1.8, 8);
  expect(listing.costOf({ promptTokens: 10, cachedTokens: 1000, completionTokens: -1 })).toBeCloseTo(0.0003, 8);
});

test("an address tells a provider from the user's own server, whatever the model is called", async () => {
  expect(await lookUp({ baseUrl: "https://api.groq.com/openai/v1" }, "unheard-of")).toEqual({ provider: "groq" });
  for (const baseUrl of ["https://gpu.example/v1", "http://gpu.example/v1"])
    expect(await lookUp({ baseUrl }, "gpt-5")).toBeUndefined();
});

test("a typed price counts the cache at its own rates, else the catalogue's shares, else the usual ones", async () => {
  const priceOf = (price) => settingsOf({ price }).builder.price;
  expect(costOf({ usage }, priceOf("10,20,2,30"))).toBeCloseTo(0.1 + 0.16 + 0.3 + 0.02, 8);
  expect(costOf({ usage }, priceOf("10,20"), await listingOf("openai", "gpt-4o"))).toBeCloseTo(0.62, 8);
  expect(costOf({ usage }, priceOf("10,20"))).toBeCloseTo(0.1 + 0.08 + 0.125 + 0.02, 8);
  expect(() => priceOf("1,2,3,4,5")).toThrow(/^--price must be/);
});

test("a provider's own figure is believed", async () => {
  const chunk = {
    choices: [{ index: 0, delta: { content: "hi" }, finish_reason: "stop" }],
    usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120, cost: 0.25 },
  };
  const server = await scriptedServer({ "": (response) => response.end(`data: ${JSON.stringify(chunk)}\n\n`) });
  const model = await open({ baseUrl: server.url, model: "openrouter:anthropic/claude-sonnet-4.5", price: "3,15" });
  expect(await model.ask(hello)).toMatchObject({ usd: 0.25 });
  const upstream = { cost: 1, cost_details: { upstream_inference_cost: 20 } };
  const bills = [upstream, { ...upstream, is_byok: true }, { cost: -1 }, { cost: "1" }, undefined];
  expect(bills.map(reportedCost)).toEqual([1, 21, undefined, undefined, undefined]);
});

const cached = { promptTokens: 1000, cachedTokens: 800, completionTokens: 5 };
const chatEnd = (usage) => [{ choices: [{ index: 0, delta: { content: "hi" }, finish_reason: "stop" }], usage }];
const chatUsage = { prompt_tokens: 1000, completion_tokens: 5, total_tokens: 1005 };
const claudeUsage = { input_tokens: 100, cache_read_input_tokens: 800, cache_creation_input_tokens: 100 };
const openAiUsage = { input_tokens: 1000, output_tokens: 5, input_tokens_details: { cached_tokens: 800 } };
const geminiUsage = { promptTokenCount: 1000, cachedContentTokenCount: 800, candidatesTokenCount: 2 };

test.each([
  [
    "anthropic:claude-sonnet-4-5",
    [
      { type: "message_start", message: { id: "m", usage: claudeUsage } },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 5 } },
      { type: "message_stop" },
    ],
    100,
  ],
  ["openai:gpt-5", [{ type: "response.completed", response: { usage: openAiUsage } }]],
  [
    "google:gemini-2.5-pro",
    [{ candidates: [{ finishReason: "STOP" }], usageMetadata: { ...geminiUsage, thoughtsTokenCount: 3 } }],
  ],
  ["deepseek:deepseek-v4-pro", chatEnd({ ...chatUsage, prompt_cache_hit_tokens: 800 })],
  [
    "openrouter:anthropic/claude-sonnet-4.5",
    chatEnd({ ...chatUsage, prompt_tokens_details: { cached_tokens: 800, cache_write_tokens: 100 } }),
    100,
  ],
])("the cache's tokens are read from a reply of %s, and priced", async (model, events, cacheWriteTokens = 0) => {
  const { endpoint } = await serve((request, response) =>
    response.end(
      request.method === "POST" ? events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("") : "{}",
    ),
  );
  const reply = await (await open({ baseUrl: endpoint, model, price: "10,20,1,12" })).ask(hello);
  expect(reply.usage).toMatchObject(cached);
  expect(reply.usd * 1e6).toBeCloseTo(2000 + 800 + 100 + 2 * cacheWriteTokens);
});

test("a hosted model has its window and price untyped, and gets a temperature only from the user", async () => {
  const server = await scriptedServer({ "": "hi" });
  const flags = { baseUrl: server.url, model: "openrouter:anthropic/claude-sonnet-4.5" };
  const model = await open(flags);
  expect(model.contextTokens).toBeGreaterThanOrEqual(200_000);
  expect((await model.ask(hello)).usd).toBeCloseTo(0.0006, 8);
  const chosen = await open({ ...flags, temperature: "0.7", contextTokens: 5_000_000 });
  expect(chosen.contextTokens).toBe(5_000_000);
  await chosen.ask(hello);
  await (await open({ baseUrl: server.url })).ask(hello);
  expect(server.requests.map(({ body }) => body.temperature)).toEqual([undefined, 0.7, 0.2]);
});

test("a setting that a server has refused is not sent again", async () => {
  const refuse = (response) => response.writeHead(400).end("Unsupported value: 'temperature'");
  const server = await scriptedServer({ "": [refuse, "hi"] });
  const model = await open({ baseUrl: server.url });
  for (const temperature of [0.2, 0.6])
    expect(await model.ask({ ...hello, temperature })).toMatchObject({ text: "hi" });
  expect(server.requests.map(({ body }) => body.temperature)).toEqual([0.2, undefined, undefined]);
});

test("a money budget needs no typed price for a listed model, and names one that is unknown", async () => {
  const check = (flags) => requirePrice(settingsOf({ maxUsd: 1, ...flags }));
  await check({ plannerModel: "anthropic:claude-sonnet-4-5" });
  await check({ model: "openrouter:new/model" });
  await check({ model: "anthropic:unheard-of", price: "3,15" });
  await expect(check({ price: "1,1", plannerModel: "anthropic:unheard-of" })).rejects.toMatchObject({
    diagnostics: [{ message: expect.stringContaining("unheard-of"), fix: expect.stringContaining("--planner-price") }],
  });
  await expect(check({ baseUrl: "https://gpu.example/v1" })).rejects.toThrow("no model has one");
});

test("what cost anything never reads as free", () => {
  expect([0, 0.00001, 0.0006, 12.3].map(dollars)).toEqual(["$0.00", "<$0.0001", "$0.0006", "$12.30"]);
});
