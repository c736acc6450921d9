import type { Secret } from "./secret.js";

/** As the command line parses them, or as a program gives them. */
export interface SettingFlags {
  baseUrl?: string;
  model?: string;
  apiKeyEnv?: string;
  concurrency?: number | string;
  contextTokens?: number | string;
  plannerBaseUrl?: string;
  plannerModel?: string;
  plannerApiKeyEnv?: string;
  plannerConcurrency?: number | string;
  plannerContextTokens?: number | string;
  sandbox?: boolean;
}

/** What the user set. What is left out is asked of the server. */
export interface Limits {
  concurrency?: number;
  contextTokens?: number;
}

export interface ServerSource extends Limits {
  kind: "server";
  api: "openai" | "anthropic";
  baseUrl: string;
  model?: string;
  /** Only ever a key that was given for `baseUrl`. */
  apiKey?: Secret;
  /** The variable that should hold this server's key, when it is not set. */
  missingKey?: string;
}

export interface EmbeddedSource extends Limits {
  kind: "embedded";
  /** A hub name, or a GGUF file's absolute path. */
  model: string;
}

/** Whatever server is running here, else the default embedded model. */
export interface FoundSource extends Limits {
  kind: "found";
  model?: string;
}

export type ModelSource = ServerSource | EmbeddedSource | FoundSource;

export interface Hub {
  endpoint: string;
  token?: Secret;
}

export interface Settings {
  builder: ModelSource;
  /** The very same object as `builder` when one model plays both roles. */
  planner: ModelSource;
  /** Where to look for a running server. */
  discover: string[];
  hub: Hub;
  sandbox: boolean;
  /** Variables that gates may see although they look like secrets. */
  passEnv: string[];
}
