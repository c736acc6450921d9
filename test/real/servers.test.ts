// Real servers with a random-weight model: this tests their protocols and limits, and nothing of a model's skill.
import "../kit/isolate.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { loadSettings } from "../../src/config/load-settings.js";
import { openModels } from "../../src/models/open-models.js";
import { plan, step } from "../kit/documents.js";
import { ScratchProject } from "../kit/scratch-project.js";
import { startLlamaServer, startOllama, toolsTemplate, windowTokens } from "./start-servers.js";
import { filler } from "./tiny-gguf.js";

const say = (content, more = {}) => ({ messages: [{ role: "user", content }], ...more });

function open(flags, env = {}) {
  const models = openModels(loadSettings(new ScratchProject().root, flags, { ...process.env, ...env }).settings);
  onTestFinished(() => models.close());
  return models.builder();
}

describe.each([
  { make: "llama-server", start: startLlamaServer, slots: 4 },
  { make: "Ollama", start: startOllama, slots: 1 },
])("$make", ({ start, slots }) => {
  test("is discovered with its model, window and slots", async () => {
    const model = await open({}, { SPECPROOF_DISCOVER: (await start("terse")).url });
    expect(model).toMatchObject({ name: expect.stringMatching(/^tiny/), contextTokens: windowTokens, slots });
  });

  test("reads all of a prompt that fits, and refuses one that does not", async () => {
    const model = await open({ baseUrl: (await start("terse")).url });
    const whole = await model.ask(say(filler(3500)));
    expect(whole).toMatchObject({ kind: "reply", flaw: undefined });
    expect(whole.usage.promptTokens).toBeGreaterThanOrEqual(3500);
    expect(await model.ask(say(filler(5000)))).toMatchObject({
      kind: "stop",
      fix: expect.stringMatching(/does not fit/),
    });
  });

  test("follows a schema whose pattern and bounds would break its grammar", async () => {
    const model = await open({ baseUrl: (await start("terse")).url });
    const properties = { size: { type: "string", enum: ["s1", "m2"], pattern: "\\d", maxLength: 4000 } };
    const schema = { type: "object", properties, required: ["size"], additionalProperties: false };
    const reply = await model.ask(say("Pick one.", { schema: { name: "pick", schema } }));
    expect(JSON.parse(reply.text)).toEqual({ size: expect.stringMatching(/^(s1|m2)$/) });
  });

  test("ends an endless reply at the window, as a flaw", async () => {
    const model = await open({ baseUrl: (await start("endless")).url });
    const reply = await model.ask(say(filler(3800)));
    expect(reply.flaw).toMatch(/cut off/);
    expect(reply.usage.completionTokens).toBeLessThan(400);
  });

  test("killed mid-reply gives a flawed reply", async () => {
    const { url, kill } = await start("endless");
    const reply = await (await open({ baseUrl: url })).ask(say("Go on.", { onText: kill }));
    expect(reply).toMatchObject({ kind: "reply", flaw: expect.stringMatching(/cut off/), brokeOff: true });
  });

  test("killed mid-reply in a pool hands its request on", async () => {
    const [doomed, spare] = await Promise.all([start("endless"), start("terse")]);
    const model = await open({ baseUrl: [doomed.url, spare.url] });
    expect(await model.ask(say("Go on.", { onText: doomed.kill }))).toMatchObject({
      flaw: undefined,
      server: spare.url,
    });
  });
});

describe.each([
  {
    make: "llama-server",
    able: () => startLlamaServer("terse"),
    unable: () => startLlamaServer("terse", "--no-jinja"),
  },
  { make: "Ollama", able: () => startOllama("terse", toolsTemplate), unable: () => startOllama("terse") },
])("$make, offered tools,", ({ able, unable }) => {
  const parameters = { type: "object", properties: { path: { type: "string", pattern: "\\d" } }, required: ["path"] };
  const tools = [{ name: "read", description: "Reads a file.", parameters }];

  test("goes on after a call with malformed arguments", async () => {
    const model = await open({ baseUrl: (await able()).url });
    const call = { id: "abc123def", name: "read", input: '{"path": "a', reasoning: "hm" };
    const messages = [
      { role: "user", content: "Look." },
      { role: "assistant", content: "", calls: [call] },
      { role: "tool", content: "Error: not JSON", call },
    ];
    expect(await model.ask({ messages, tools })).toMatchObject({ kind: "reply", flaw: undefined });
  });

  test("refuses where it cannot take them, and still answers without", async () => {
    const model = await open({ baseUrl: (await unable()).url });
    expect(await model.ask(say("Look.", { tools }))).toMatchObject({ code: "tools_refused" });
    expect(await model.ask(say("Look."))).toMatchObject({ kind: "reply", flaw: undefined });
  });
});

test("Ollama is loaded with the window that the user asks for", async () => {
  const model = await open({ baseUrl: (await startOllama("terse")).url, contextTokens: 8192 });
  expect((await model.ask(say(filler(5000)))).usage.promptTokens).toBeGreaterThanOrEqual(5000);
});

test("Ollama's default window is raised for a model that has tools", async () => {
  const model = await open({ baseUrl: (await startOllama("terse", toolsTemplate)).url });
  expect(model.contextTokens).toBe(16_384);
  expect((await model.ask(say(filler(5000)))).usage.promptTokens).toBeGreaterThanOrEqual(5000);
});

test("parallel steps take turns in llama-server's shared window, also with --concurrency", async () => {
  const { url } = await startLlamaServer("terse");
  const ids = [1, 2, 3, 4];
  const prompt = (id) => id + filler(1300);
  const together = ids.map((id) =>
    fetch(`${url}/v1/chat/completions`, { method: "POST", body: JSON.stringify(say(prompt(id))) }),
  );
  expect((await Promise.all(together)).map(({ ok }) => ok)).toContain(false);

  const project = new ScratchProject({ "plan.json": plan(ids.map((id) => step(id, { prompt: prompt(id) }))) });
  const { steps } = await project.specproof("run", "plan.json", "--base-url", url, "--concurrency", "4");
  expect(steps).toMatchObject(ids.map((id) => ({ id, status: "completed", attempts: 1 })));
});
