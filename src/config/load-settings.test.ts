import { Command } from "commander";
import { describe, expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { addModelFlags, addPermissionFlags } from "../cli/flags.js";
import { loadSettings } from "./load-settings.js";

function load({ args = "", env = {}, project = "", user = "" }) {
  const home = new ScratchProject({ "specproof/config.yaml": user });
  const { root } = new ScratchProject({ "specproof.yaml": project });
  const flags = addPermissionFlags(addModelFlags(new Command()))
    .parse(args.split(" ").filter(Boolean), { from: "user" })
    .opts();
  const { settings, diagnostics } = loadSettings(root, flags, { XDG_CONFIG_HOME: home.root, ...env });
  return { ...settings, diagnostics, root };
}

test("flags beat variables, then the project, then the user", () => {
  const { builder, planner } = load({
    args: "--model flag",
    env: { SPECPROOF_MODEL: "env", SPECPROOF_CONCURRENCY: "2", SPECPROOF_BASE_URL: "" },
    project: "model: project\nconcurrency: 3\ncontextTokens: 300",
    user: "model: user\nconcurrency: 4\ncontextTokens: 400\nbaseUrl: https://user.example/v1",
  });
  expect(builder).toMatchObject({
    model: "flag",
    concurrency: 2,
    contextTokens: 300,
    baseUrl: "https://user.example/v1",
  });
  expect(planner).toBe(builder);
});

test("the sandbox is on until the user turns it off", () => {
  const off = { SPECPROOF_SANDBOX: "0" };
  const cases = [
    {},
    { args: "--no-sandbox" },
    { env: off },
    { user: "sandbox: false" },
    { args: "--sandbox", env: off },
  ];
  expect(cases.map((given) => load(given).permissions.sandbox)).toEqual([true, false, false, false, true]);
});

test("a bad value is refused under the name that it was given by", () => {
  expect(() => load({ args: "--concurrency many" })).toThrow(/^--concurrency must be/);
  expect(() => load({ env: { SPECPROOF_PLANNER_BASE_URL: "a b" } })).toThrow(/^SPECPROOF_PLANNER_BASE_URL must be/);
});

test("a planner on another server has the builder's model, but not its limits", () => {
  const { planner } = load({ args: "--base-url a.example --model m --context-tokens 99 --planner-base-url b.example" });
  expect(planner).toMatchObject({ baseUrl: "https://b.example", model: "m", contextTokens: undefined });
});

test("of an address and a model file, the stronger decides where to go", () => {
  const fromFile = load({ project: "model: m.gguf", user: "baseUrl: a.example" });
  expect(fromFile.builder).toMatchObject({ kind: "embedded", model: `${fromFile.root}/m.gguf` });
  expect(load({ args: "--base-url a.example", user: "model: hf:o/r" }).builder).toMatchObject({
    kind: "server",
    model: undefined,
  });
  expect(load({ args: "--base-url a.example --model m.gguf" }).builder).toMatchObject({
    kind: "server",
    model: "m.gguf",
  });
  expect(load({ args: "--model m.gguf", env: { SPECPROOF_BASE_URL: "a.example" } }).builder.kind).toBe("embedded");
});

describe("a provider", () => {
  test.each([
    ["anthropic", "ANTHROPIC_API_KEY", "api.anthropic.com"],
    ["openai", "OPENAI_API_KEY", "api.openai.com"],
    ["google", "GEMINI_API_KEY", "generativelanguage.googleapis.com"],
    ["google", "GOOGLE_API_KEY", "generativelanguage.googleapis.com"],
    ["openrouter", "OPENROUTER_API_KEY", "openrouter.ai"],
    ["deepseek", "DEEPSEEK_API_KEY", "api.deepseek.com"],
  ])("%s needs only %s, in any role", (provider, variable, host) => {
    const env = { [variable]: "k" };
    const { builder, stronger } = load({ env, args: `--stronger-model ${provider}:o/m:free` });
    expect(stronger).toMatchObject({ provider, model: "o/m:free" });
    expect([new URL(stronger.baseUrl).host, stronger.apiKey.reveal()]).toEqual([host, "k"]);
    expect(builder).toMatchObject({ kind: "found", keysSet: [variable] });
    const elsewhere = load({ env, args: `--model ${provider}:m --base-url localhost:9` }).builder;
    expect([elsewhere.provider, elsewhere.apiKey, elsewhere.missingKey]).toEqual([provider, undefined, undefined]);
  });

  test.each(["qwen3:8b", "deepseek-r1:7b", "openai/gpt-oss:20b", "constructor:1b"])("is not named by %s", (model) => {
    expect(load({ args: `--model ${model}` }).builder).toMatchObject({ kind: "found", model });
  });

  test.each([
    ["baseUrl: localhost:9", undefined],
    ["model: deepseek:m", undefined],
    ["model: openai:m", 0],
    ["", 0],
  ])("takes a weaker price only if that is not for another model: %s", (place, input) => {
    expect(load({ user: `price: 0,0\n${place}`, args: "--model openai:m" }).builder.price?.input).toBe(input);
  });

  test("is known by its own address, but not by another path on its host", () => {
    const at = (url) => load({ args: `--model m --base-url ${url}` }).builder.provider;
    expect(at("https://api.openai.com/v1")).toBe("openai");
    expect(at("https://generativelanguage.googleapis.com/v1beta/openai")).toBeUndefined();
  });
});

describe("a project's file", () => {
  test.each([
    "baseUrl: https://away.example",
    "baseUrl: http://localhost.away.example",
    "planner: {baseUrl: 'http://192.168.0.2:1234'}",
    "planner: {model: 'anthropic:m'}",
    "model: hf:o/r",
    "model: openai:m",
    "stronger: {model: 'openrouter:o/m'}",
    "baseUrl: [localhost:9, away.example]",
    "stronger: {baseUrl: away.example}",
    "price: 0,0",
    "apiKeyEnv: TOKEN",
    "discover: away.example",
    "passEnv: [TOKEN]",
    "sandbox: false",
    "deep: false",
    "builder: plan",
    "allowNet: all",
    "allowRead: /",
    "maxMemoryMb: 99999",
  ])("cannot set %s", (project) => {
    const { diagnostics, root: _, ...settings } = load({ project });
    expect(diagnostics).toMatchObject([{ code: "untrusted_setting", file: "specproof.yaml", line: 1 }]);
    expect(load({})).toMatchObject(settings);
  });

  test("can ask for its tests to be tested", () => {
    expect(load({ project: "deep: true", user: "deep: false" })).toMatchObject({ deep: true, diagnostics: [] });
  });

  test("can name a server on this machine, which gets no key", () => {
    const env = { SPECPROOF_API_KEY: "k", MINE: "k" };
    const { builder } = load({ project: "baseUrl: localhost:9", env, user: "baseUrl: a.example\napiKeyEnv: MINE" });
    expect(builder.baseUrl).toBe("http://localhost:9");
    expect(builder.apiKey).toBeUndefined();
  });
});

describe("a key", () => {
  const keys = (given) => {
    const { builder, planner } = load(given);
    return [builder.apiKey?.reveal(), planner.apiKey?.reveal()];
  };

  test("stays with the server that it was given beside", () => {
    const env = { SPECPROOF_API_KEY: "a", SPECPROOF_BASE_URL: "a.example" };
    expect(keys({ env, args: "--planner-model big" })).toEqual(["a", "a"]);
    expect(keys({ env, args: "--base-url b.example" })).toEqual([undefined, undefined]);
    expect(keys({ env, args: "--planner-base-url http://a.example" })).toEqual(["a", undefined]);
    expect(keys({ env: { K: "a" }, user: "baseUrl: a.example\napiKeyEnv: K", args: "--base-url b.example" })).toEqual([
      undefined,
      undefined,
    ]);
  });

  test("of a vendor goes to that vendor alone", () => {
    const env = { ANTHROPIC_API_KEY: "a", OPENAI_API_KEY: "o" };
    expect(keys({ env, args: "--base-url localhost:9 --planner-model anthropic:m" })).toEqual([undefined, "a"]);
    expect(
      keys({ env, args: "--base-url api.openai.com --planner-base-url b.example --planner-model anthropic:m" }),
    ).toEqual(["o", undefined]);
  });

  test("for one's own server does not follow a provider's name", () => {
    const given = { env: { SPECPROOF_API_KEY: "team", OPENAI_API_KEY: "o" }, args: "--model openai:m" };
    expect(keys({ ...given, user: "baseUrl: team.example" })).toEqual(["o", "o"]);
    expect(keys(given)).toEqual(["o", "o"]);
    expect(keys({ ...given, env: { SPECPROOF_API_KEY: "only" } })).toEqual(["only", "only"]);
    expect(keys({ env: { ...given.env, SPECPROOF_MODEL: "openai:m" } })).toEqual(["team", "team"]);
  });

  test("does not show when settings are written out", () => {
    expect(JSON.stringify(load({ env: { SPECPROOF_API_KEY: "sk-abc" }, args: "--base-url a.example" }))).not.toContain(
      "sk-abc",
    );
  });
});

test("a project may lower the user's budget but not raise it, and a flag may do either", () => {
  const files = { user: "maxTokens: 100\nmaxUsd: 2\nmaxMinutes: 1", project: "maxTokens: 900\nmaxUsd: 0.5" };
  expect(load({ ...files, args: "--max-minutes 2.5" }).budget).toEqual({ tokens: 100, usd: 0.5, minutes: 2.5 });
});

test("a price belongs to one model, and the stronger role is absent until it is named", () => {
  expect(load({}).stronger).toBeUndefined();
  const { builder, stronger } = load({ args: "--base-url a.example --price 0.5,$2 --stronger-model big" });
  expect(builder.price).toEqual({ input: 0.5, output: 2 });
  expect(stronger).toMatchObject({ baseUrl: "https://a.example", model: "big", price: undefined });
  expect(() => load({ args: "--stronger-price 3" })).toThrow(/^--stronger-price must be/);
});

test("a pool is a repeated flag, a list with commas or a list in a file", () => {
  const ways = [
    { args: "--base-url a.example --base-url b.example" },
    { env: { SPECPROOF_BASE_URL: "a.example, b.example" } },
    { user: "baseUrl: [a.example, b.example]" },
  ];
  for (const given of ways)
    expect(load(given).builder.servers).toMatchObject([
      { baseUrl: "https://a.example" },
      { baseUrl: "https://b.example" },
    ]);
});
