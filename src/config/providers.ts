import type { LanguageModelV3, SharedV3ProviderOptions } from "@ai-sdk/provider";
import type { ProviderName } from "./settings.js";

/** A hosted API, which a model's name chooses: `PROVIDER:NAME`. */
export interface Provider {
  baseUrl: string;
  /** The first that is set holds its key. */
  keyVariables: [string, ...string[]];
  /** A model to suggest. */
  example: string;
  /** Absent where the key is a bearer token. */
  keyHeader?: string;
  headers?: Record<string, string>;
  /** Its list of models gives their windows. */
  listsWindows?: boolean;
  /** The cap on a reply, where one is required. */
  outputTokens?: number;
  /** Sent with every request. */
  options?: SharedV3ProviderOptions;
  /** Asks for its cache. Writing to that costs extra, which pays only where the next request extends this one. */
  caching?: SharedV3ProviderOptions;
  /** Unless told otherwise, it makes each optional argument of a tool a required one. */
  strictTools?: boolean;
  /** The models that refuse their own thinking once anything before it has changed. */
  bindsThinking?: RegExp;
  /** Loads its code, which a run on another provider never does. */
  open(name: string, settings: { baseURL: string; apiKey: string; fetch: typeof fetch }): Promise<LanguageModelV3>;
}

const cacheControl = { type: "ephemeral" };

export const providers: Record<ProviderName, Provider> = {
  anthropic: {
    baseUrl: "https://api.anthropic.com/v1",
    keyVariables: ["ANTHROPIC_API_KEY"],
    example: "claude-sonnet-5",
    keyHeader: "x-api-key",
    headers: { "anthropic-version": "2023-06-01" },
    outputTokens: 32_000,
    caching: { anthropic: { cacheControl } },
    bindsThinking: /./,
    open: async (name, settings) => (await import("@ai-sdk/anthropic")).createAnthropic(settings).messages(name),
  },
  openai: {
    baseUrl: "https://api.openai.com/v1",
    keyVariables: ["OPENAI_API_KEY"],
    example: "gpt-5.6",
    // With nothing stored there, reasoning comes encrypted and goes back from the journal.
    options: { openai: { store: false, strictJsonSchema: false } },
    strictTools: true,
    open: async (name, settings) => (await import("@ai-sdk/openai")).createOpenAI(settings).responses(name),
  },
  google: {
    baseUrl: "https://generativelanguage.googleapis.com/v1beta",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    example: "gemini-pro-latest",
    keyHeader: "x-goog-api-key",
    open: async (name, settings) => (await import("@ai-sdk/google")).createGoogleGenerativeAI(settings).chat(name),
  },
  openrouter: {
    baseUrl: "https://openrouter.ai/api/v1",
    keyVariables: ["OPENROUTER_API_KEY"],
    example: "anthropic/claude-sonnet-5",
    listsWindows: true,
    caching: { openrouter: { cacheControl } },
    bindsThinking: /claude/,
    open: async (name, settings) =>
      (await import("@openrouter/ai-sdk-provider"))
        .createOpenRouter({ ...settings, compatibility: "strict" })
        .chat(name, { usage: { include: true }, structuredOutputs: { strict: false } }),
  },
  deepseek: {
    baseUrl: "https://api.deepseek.com",
    keyVariables: ["DEEPSEEK_API_KEY"],
    example: "deepseek-v4-pro",
    open: async (name, settings) => (await import("@ai-sdk/deepseek")).createDeepSeek(settings).chat(name),
  },
};

const isProviderName = (word: string): word is ProviderName => Object.hasOwn(providers, word);

export const providerNames: ProviderName[] = Object.keys(providers).filter(isProviderName);

export const keyVariables: string[] = Object.values(providers).flatMap((provider) => provider.keyVariables);

/** A colon alone names no provider: Ollama's `qwen3:8b` has one too. */
export function providerOf(model: string | undefined): ProviderName | undefined {
  return providerNames.find((name) => model?.startsWith(`${name}:`));
}

const version = /(\/v\d\w*)?$/;

/** The provider whose own API is at this address. Its host may serve other dialects on other paths. */
export function providerAt(url: string): ProviderName | undefined {
  return providerNames.find((name) => providers[name].baseUrl.replace(version, "") === url.replace(version, ""));
}

/** An address with the API's version, where that was left out. */
export function withVersion(url: string, { baseUrl }: Provider): string {
  return version.exec(url)?.[0] ? url : url + (version.exec(baseUrl)?.[0] ?? "");
}

/** The variable that holds a provider's key, if one is set. */
export function keyVariableOf({ keyVariables }: Provider, env: NodeJS.ProcessEnv): string | undefined {
  return keyVariables.find((variable) => env[variable]?.trim());
}

/** What to type for each key that is set. A key alone never sends code to its provider. */
export function suggestForKeys(keysSet: string[] = []): string[] {
  return providerNames.flatMap((name) => {
    const variable = providers[name].keyVariables.find((each) => keysSet.includes(each));
    return variable ? [`--model ${name}:${providers[name].example} (${variable} is set)`] : [];
  });
}

/** How a bare name is written for the provider whose models are named like it. */
export function suggestForName(model: string): string {
  const family = (name: string): string | undefined => /^[a-z]+/.exec(name)?.[0];
  const owner = providerNames.find((name) => family(providers[name].example) === family(model));
  return owner && !model.includes(":") ? `${owner}:${model}` : "PROVIDER:NAME";
}
