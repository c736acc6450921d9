import { describe, expect, onTestFinished, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { scriptedServer, silence, streamReply } from "../../test/kit/scripted-server.js";
import { loadSettings } from "../config/load-settings.js";
import { openModels } from "./open-models.js";

function open(flags, env = {}, options = {}) {
  const models = openModels(
    loadSettings(new ScratchProject().root, flags, { ...process.env, ...env }).settings,
    options,
  );
  onTestFinished(() => models.close());
  return models;
}

const say = (content = "hello", more = {}) => ({ messages: [{ role: "user", content }], ...more });
const answer =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
const events =
  (...list) =>
  (response) =>
    response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(list.map((each) => `data: ${JSON.stringify(each)}\n\n`).join(""));
const delta = (part, finish_reason = null) => ({ choices: [{ index: 0, delta: part, finish_reason }] });

async function askOnce(line, request = say()) {
  const server = await scriptedServer({ "": line });
  const model = await open({ baseUrl: server.url }).builder();
  return { server, result: await model.ask(request) };
}

describe("a plain OpenAI-compatible server", () => {
  test("serves its one model to both roles, with an unknown window", async () => {
    const server = await scriptedServer({ "": "hi" });
    const models = open({ baseUrl: server.url });
    const model = await models.builder();
    const pieces = [];
    expect(await models.planner()).toBe(model);
    expect(model).toMatchObject({ name: "scripted", slots: 4, contextTokens: undefined });
    expect(await model.ask(say("hello", { onText: (text) => pieces.push(text) }))).toMatchObject({
      kind: "reply",
      text: "hi",
      flaw: undefined,
      usage: { promptTokens: 100, completionTokens: 20 },
    });
    expect(pieces).toEqual(["hi"]);
  });

  test.each(["", "/", "/v1/", "/v1/chat/completions"])("is reached when its address ends in %j", async (ending) => {
    const server = await scriptedServer({ "": "hi" });
    const model = await open({ baseUrl: new URL(server.url).host + ending }).builder();
    expect(await model.ask(say())).toMatchObject({ text: "hi" });
  });

  test("needs no list when the model is named", async () => {
    const server = await scriptedServer({ "": "hi" }, { "/v1/models": undefined });
    expect(await (await open({ baseUrl: server.url, model: "m" }).builder()).ask(say())).toMatchObject({ text: "hi" });
  });

  test("with several models asks which is meant", async () => {
    const server = await scriptedServer({}, { "/v1/models": { data: [{ id: "a" }, { id: "b" }] } });
    await expect(open({ baseUrl: server.url }).builder()).rejects.toMatchObject({
      diagnostics: [{ code: "ambiguous_model", fix: expect.stringContaining("a, b") }],
    });
  });

  test("may answer with one document instead of a stream", async () => {
    const { result } = await askOnce(answer(200, { choices: [{ message: { content: "hi" }, finish_reason: "stop" }] }));
    expect(result).toMatchObject({ text: "hi", flaw: undefined, usage: { estimated: true } });
  });
});

describe("trouble", () => {
  const dropMidway = (response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.write(`data: ${JSON.stringify(delta({ content: "ha" }))}\n\n`, () => response.destroy());
  };
  test.each([
    ["the token limit", (response) => streamReply(response, "ha", "length"), /token limit/],
    ["no finish reason", (response) => streamReply(response, "ha", null), /finish reason/],
    ["a filter", (response) => streamReply(response, "ha", "content_filter"), /content_filter/],
    ["a dropped connection", dropMidway, /cut off/],
    ["an error event", events(delta({ content: "ha" }), { error: { message: "out of memory" } }), /out of memory/],
    ["an error document", answer(200, { error: "Unexpected endpoint" }), /Unexpected endpoint/],
    ["an empty body", (response) => response.end(), /finish reason/],
  ])("a 200 with %s is a flawed reply, and is not retried", async (_, line, flaw) => {
    const { result, server } = await askOnce(line);
    expect(result).toMatchObject({ kind: "reply", flaw: expect.stringMatching(flaw) });
    expect(server.requests).toHaveLength(1);
  });

  test("a busy, loading or dropped server is waited for", async () => {
    const lines = [
      answer(429, {}),
      answer(503, { error: { message: "Loading model" } }),
      (response) => response.destroy(),
      "hi",
    ];
    expect((await askOnce(lines)).result).toMatchObject({ text: "hi", flaw: undefined });
  });

  test.each([
    ["a rate limit as its first event", [{ error: { code: 429, message: "Provider returned error" } }]],
    ["an overload after some text", [delta({ content: "ha" }), { error: { type: "overloaded_error", message: "No" } }]],
    ["the server's own fault", [{ error: { code: "server_error", message: "Sorry" } }]],
    ["a finish for want of resources", [delta({ content: "ha" }, "insufficient_system_resource")]],
  ])("a 200 with %s is waited out", async (_, list) => {
    expect((await askOnce([events(...list), "hi"])).result).toMatchObject({ text: "hi", flaw: undefined });
  });

  test("a Retry-After beyond all patience stops at once, and says when to come back", async () => {
    const { result } = await askOnce(answer(429, { error: { message: "quota" } }, { "retry-after": "7200" }));
    expect(result).toMatchObject({ kind: "stop", code: "server_unavailable", fix: expect.stringContaining("7200 s") });
  });

  test.each([{ error: { message: "no such model" } }, { error: "no such model" }, { detail: "no such model" }])(
    "a 404 stops with the reason in %j",
    async (body) => {
      const { result, server } = await askOnce(answer(404, body));
      expect(result).toMatchObject({ kind: "stop", reason: `${server.url} answered 404: no such model` });
      expect(server.requests).toHaveLength(1);
    },
  );

  test("a server that was never there gives a Stop", async () => {
    const server = await scriptedServer({});
    server.close();
    const model = await open({ baseUrl: server.url }).builder();
    expect(await model.ask(say())).toMatchObject({
      kind: "stop",
      code: "server_unreachable",
      reason: expect.stringContaining("ECONNREFUSED"),
    });
  }, 20_000);

  test("cancelling ends the request in flight and those that wait", async () => {
    const cancel = new AbortController();
    const server = await scriptedServer({ "": () => cancel.abort() });
    const model = await open({ baseUrl: server.url, concurrency: 1 }).builder();
    const results = await Promise.all([1, 2].map(() => model.ask(say("hello", { signal: cancel.signal }))));
    expect(results.map(({ code }) => code)).toEqual(["cancelled", "cancelled"]);
    expect(server.requests).toHaveLength(1);
  });

  test("closing ends a request that would otherwise be retried", async () => {
    const server = await scriptedServer({ "": silence });
    const models = open({ baseUrl: server.url });
    const result = (await models.builder()).ask(say());
    await models.close();
    expect(await result).toMatchObject({ code: "cancelled" });
  });
});

describe("schemas", () => {
  const schema = {
    name: "plan",
    schema: { type: "object", properties: { pattern: { type: "string", pattern: "\\d", maxLength: 4000 } } },
  };

  test("are sent without what breaks grammars, and their output is taken from the reasoning field", async () => {
    const { result, server } = await askOnce(
      events(delta({ reasoning_content: "{}" }, "stop")),
      say("hello", { schema }),
    );
    expect(result).toMatchObject({ text: "{}", reasoning: "" });
    expect(server.requests[0].body.response_format.json_schema).toEqual({
      name: "plan",
      strict: false,
      schema: { type: "object", properties: { pattern: { type: "string" } } },
    });
  });

  test("are left out for a server that refuses them", async () => {
    const { result, server } = await askOnce(
      [answer(400, { error: "response_format is not supported" }), "{}"],
      say("hello", { schema }),
    );
    expect(result).toMatchObject({ text: "{}" });
    expect(server.requests[1].body).not.toHaveProperty("response_format");
  });

  test("without one, reasoning is never taken for the reply", async () => {
    expect((await askOnce(events(delta({ reasoning: "hm" }, "stop")))).result).toMatchObject({
      text: "",
      reasoning: "hm",
    });
  });
});

describe("keys", () => {
  const env = { SPECPROOF_API_KEY: "sk-0123456789" };

  test("reach their server, and are kept out of its reasons", async () => {
    const server = await scriptedServer({
      "": (response) => answer(401, { error: `bad ${response.req.headers.authorization}` })(response),
    });
    const model = await open({ baseUrl: server.url }, env).builder();
    expect((await model.ask(say())).reason).toMatch(/401: bad Bearer \[key\]$/);
  });

  test("do not follow a redirect to another server", async () => {
    const other = await scriptedServer({ "": "hi" });
    const server = await scriptedServer({ "": answer(307, {}, { location: `${other.url}/chat/completions` }) });
    const model = await open({ baseUrl: server.url }, env).builder();
    expect(await model.ask(say())).toMatchObject({ kind: "stop", reason: expect.stringContaining(other.url) });
    expect(other.requests).toEqual([]);
  });

  test("are asked for by name when the variable is empty", async () => {
    const server = await scriptedServer({});
    await expect(open({ baseUrl: server.url, apiKeyEnv: "TEAM_KEY" }).builder()).rejects.toThrow(/TEAM_KEY is not set/);
  });
});

describe("with no configuration", () => {
  const instance = { id: "coder:2", config: { context_length: 8192, parallel: 2 } };
  const idle = { key: "idle", type: "llm", loaded_instances: [] };
  const embedder = { key: "e", type: "embedding", loaded_instances: [{ id: "e", config: {} }] };
  const routes = {
    "llama-server": {
      "/v1/models": { data: [{ id: "coder:2" }] },
      "/props": { default_generation_settings: { n_ctx: 8192 }, total_slots: 2 },
    },
    "LM Studio": {
      "/api/v1/models": {
        models: [
          idle,
          embedder,
          { key: "coder", type: "llm", max_context_length: 99999, loaded_instances: [instance] },
        ],
      },
    },
    Ollama: {
      "/api/ps": { models: [{ name: "coder:2", context_length: 8192 }] },
      "/api/tags": { models: [{ name: "idle" }, { name: "coder:2" }] },
    },
  };
  const among = (...servers) => ({ SPECPROOF_DISCOVER: servers.map(({ url }) => new URL(url).host).join(",") });

  test.each([
    ["llama-server", 2],
    ["LM Studio", 2],
    ["Ollama", 1],
  ])("%s gives its loaded model, window and slots", async (make, slots) => {
    const notices = [];
    const server = await scriptedServer({}, routes[make]);
    const model = await open({}, among(server), { onNotice: (notice) => notices.push(notice) }).builder();
    expect(model).toMatchObject({ name: "coder:2", contextTokens: 8192, slots });
    expect(notices).toEqual([`Using coder:2 on ${make} at ${server.url}.`]);
  });

  test("a loaded model beats an idle one, and other programs are passed over", async () => {
    const website = await scriptedServer({}, { "/v1/models": "<html>" });
    const unloaded = await scriptedServer({}, { "/api/v1/models": { models: [idle] } });
    const loaded = await scriptedServer({}, routes.Ollama);
    expect((await open({}, among(website, unloaded, loaded)).builder()).name).toBe("coder:2");
    expect((await open({ model: "idle" }, among(website, unloaded)).builder()).name).toBe("idle");
  });

  test("Ollama's cloud models are never picked", async () => {
    const tags = { models: [{ name: "coder:cloud", remote_host: "https://ollama.example" }, { name: "local" }] };
    const server = await scriptedServer({}, { "/api/ps": { models: [] }, "/api/tags": tags });
    expect((await open({}, among(server)).builder()).name).toBe("local");
  });

  test("a named model with no server is refused", async () => {
    await expect(open({ model: "coder" }).builder()).rejects.toThrow(/no running server was found/);
  });

  test("a GGUF file that is not there is named", async () => {
    await expect(open({ model: "absent.gguf" }).builder()).rejects.toThrow(/absent\.gguf is not a file/);
  });
});
