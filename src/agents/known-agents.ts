export type Protocol = "acp" | "headless";

export interface KnownAgent {
  protocol: Protocol;
  argv: string[];
  /** Further arguments that let it change files and run tests with nobody there to ask. */
  building?: string[];
  /** Further arguments for when only its answer is wanted. */
  answering?: string[];
}

/** Each headless one reads its prompt from stdin, and prints its final message alone on stdout. */
export const knownAgents = new Map<string, KnownAgent>([
  ["opencode", { protocol: "acp", argv: ["opencode", "acp"] }],
  ["gemini", { protocol: "acp", argv: ["gemini", "--acp"] }],
  ["copilot", { protocol: "acp", argv: ["copilot", "--acp"] }],
  ["cursor", { protocol: "acp", argv: ["cursor-agent", "acp"] }],
  [
    "claude",
    {
      protocol: "headless",
      argv: ["claude", "-p"],
      building: ["--allowedTools", "Bash", "--permission-mode", "acceptEdits"],
    },
  ],
  [
    "codex",
    {
      protocol: "headless",
      argv: ["codex", "exec"],
      building: ["--sandbox", "workspace-write"],
      answering: ["--sandbox", "read-only", "--skip-git-repo-check"],
    },
  ],
  ["pi", { protocol: "headless", argv: ["pi", "-p", "--no-session"], answering: ["--tools", "read,grep,find,ls"] }],
]);
