import type { builderSettings } from "../formats/settings/settings-schema.js";

/** A list is a pool of servers, and their keys' variables in the same order. */
type OneOrMore = string | string[];

/** Who builds a sprint when no agent does. */
type BuilderSetting = (typeof builderSettings)[number];

/** What opens up the environments in which a project's code runs. */
export interface PermissionFlags {
  /** With false, code runs unconfined: it can read, change and call all that you can. */
  sandbox?: boolean;
  /** No installs, and no allowed address. It needs the sandbox. */
  offline?: boolean;
  /** `HOST[:PORT]` addresses that the code may reach, or `all`. */
  allowNet?: string[];
  /** Files and folders that the code, or a plan, may read, although they are secret or outside the project. */
  allowRead?: string[];
}

/** As the command line parses them, or as a program gives them. */
export interface SettingFlags extends PermissionFlags {
  builder?: BuilderSetting;
  baseUrl?: OneOrMore;
  model?: string;
  apiKeyEnv?: OneOrMore;
  concurrency?: number | string;
  contextTokens?: number | string;
  price?: string;
  temperature?: number | string;
  plannerBaseUrl?: OneOrMore;
  plannerModel?: string;
  plannerApiKeyEnv?: OneOrMore;
  plannerConcurrency?: number | string;
  plannerContextTokens?: number | string;
  plannerPrice?: string;
  plannerTemperature?: number | string;
  strongerBaseUrl?: OneOrMore;
  strongerModel?: string;
  strongerApiKeyEnv?: OneOrMore;
  strongerConcurrency?: number | string;
  strongerContextTokens?: number | string;
  strongerPrice?: string;
  strongerTemperature?: number | string;
  /** A coding agent that builds: a known name, a headless command, `acp:<command>`, or `none`. */
  agent?: string;
  plannerAgent?: string;
  agentTurns?: number | string;
  agentMinutes?: number | string;
  maxTokens?: number | string;
  maxUsd?: number | string;
  maxMinutes?: number | string;
  /** With false, a sprint's tests are not tested. */
  deep?: boolean;
}

/** What a run may spend. What is left out has no limit. */
export interface Budget {
  tokens?: number;
  usd?: number;
  minutes?: number;
}

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** What the user set. What is left out is asked of the server. */
export interface Limits {
  concurrency?: number;
  contextTokens?: number;
  price?: Price;
  temperature?: number;
}

export type ProviderName = "anthropic" | "openai" | "google" | "openrouter" | "deepseek";

export interface ServerSource extends Limits {
  kind: "server";
  /** Whose dialect it speaks. Absent for any OpenAI-compatible server. */
  provider?: ProviderName;
  baseUrl: string;
  model?: string;
  /** Only ever a key that was given for `baseUrl`. */
  apiKey?: Secret;
  /** The variable that should hold this server's key, when it is not set. */
  missingKey?: string;
}

/** Several servers for one role. The limits hold for each of them. */
export interface PoolSource extends Limits {
  kind: "pool";
  model?: string;
  servers: ServerSource[];
}

interface EmbeddedSource extends Limits {
  kind: "embedded";
  /** A hub name, or a GGUF file's absolute path. */
  model: string;
}

/** Whatever server is running here, else the default embedded model. */
interface FoundSource extends Limits {
  kind: "found";
  model?: string;
  /** The variables that hold a provider's key. They are only ever suggested. */
  keysSet?: string[];
}

export type ModelSource = ServerSource | PoolSource | EmbeddedSource | FoundSource;

export interface AgentSource {
  command: string;
  /** Where a relative path to its program starts. */
  folder: string;
  /** At one sprint. */
  turns: number;
  /** For one turn. */
  minutes: number;
  slots: number;
}

export interface Hub {
  endpoint: string;
  token?: Secret;
}

/** What the user's settings say about how sprints are built. */
export interface BuilderWish {
  builder: BuilderSetting;
  /** A planner is named apart from the builder's model. */
  separatePlanner: boolean;
}

export interface Settings {
  wish: BuilderWish;
  builder: ModelSource;
  /** The very same object as `builder` when one model plays both roles. */
  planner: ModelSource;
  /** Takes over a step that has run out of attempts, if the user set one. */
  stronger?: ModelSource;
  /** A role that has an agent uses no model. */
  agents: { builder?: AgentSource; planner?: AgentSource };
  budget: Budget;
  /** Where to look for a running server. */
  discover: string[];
  hub: Hub;
  permissions: Permissions;
  deep: boolean;
}

/** What the user lets a project's code do. It comes from flags, variables and their config, never from the project. */
export interface Permissions {
  /** Confine it, where this system can. */
  sandbox: boolean;
  /** No installs, and no allowed address. */
  offline?: boolean;
  /** `HOST[:PORT]` addresses that it may reach, or `all`. */
  allowNet?: string[];
  /** Files and folders that it may read, secret ones too. A relative path starts at the project. */
  allowRead?: string[];
  /** Names of variables that it gets as they are. */
  passEnv?: string[];
  /** For each environment as a whole. */
  limits?: { memoryMb?: number; processes?: number };
}

/** A key that stays out of journals, logs and JSON documents, wherever the settings around it end up. */
export class Secret {
  readonly #value: string;

  private constructor(value: string) {
    this.#value = value;
  }

  static from(value: string | undefined): Secret | undefined {
    return value?.trim() ? new Secret(value.trim()) : undefined;
  }

  reveal(): string {
    return this.#value;
  }

  /** Servers quote a refused key in their reasons. A placeholder of a few letters is left alone. */
  hideIn(text: string): string {
    return this.#value.length < 8 ? text : text.replaceAll(this.#value, "[key]");
  }
}
