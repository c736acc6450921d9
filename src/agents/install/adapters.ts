import { keyVariables } from "../../config/providers.js";
import { settingVariables } from "../../config/read-layers.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import { isRecord } from "../../formats/json/is-record.js";
import { plainLine } from "../../formats/plain-text.js";

/** Where one agent keeps its project settings, and how it spells ours. */
export interface Adapter {
  name: string;
  aliases?: string[];
  skills: string;
  mcp: {
    /** The first that exists is edited, else the first is created. */
    files: [string, ...string[]];
    key: string;
    /** The agent's own name for the project's folder, where it may start a server elsewhere. */
    root?: string;
    entry(words: string[]): Record<string, unknown>;
  };
  /** Another program of the same agent reads this one. */
  otherMcp?: Adapter["mcp"];
  hooks?: {
    file: string;
    events: { start: string; stop: string };
    /** What the file needs beside `hooks`. */
    header?: Record<string, unknown>;
    /** Whether an event lists groups of hooks, rather than hooks. */
    grouped: boolean;
    /** A shell's name for the project's folder, where a hook may run elsewhere. */
    root?: string;
    entry(command: string): Record<string, unknown>;
  };
  next: string;
}

export const topOfRepository = "$(git rev-parse --show-toplevel)";
const workspaceFolder = "${workspaceFolder}";
const variablesRead = [...settingVariables, ...keyVariables, "XDG_CONFIG_HOME"];
const secretsRead = variablesRead.filter((name) => /_KEY(_|$)/.test(name));
const sharedSkills = ".agents/skills";
/** Well above the hook's own budget, so that it is the hook that tells the person when time runs out. */
const timeout = 600;

const server = ([command, ...args]: string[]): Record<string, unknown> => ({ command, args });
const hook = (command: string): Record<string, unknown> => ({ type: "command", command, timeout });
const usualMcp: Adapter["mcp"] = { files: [".mcp.json"], key: "mcpServers", entry: server };
const usualHooks = { events: { start: "SessionStart", stop: "Stop" }, grouped: true, entry: hook };

export const adapters: Adapter[] = [
  {
    name: "claude",
    aliases: ["claude-code"],
    skills: ".claude/skills",
    mcp: usualMcp,
    hooks: { ...usualHooks, file: ".claude/settings.json", root: "$CLAUDE_PROJECT_DIR" },
    next: "Start Claude Code again, and approve the specproof server.",
  },
  {
    name: "codex",
    skills: sharedSkills,
    // Codex gives a server only the variables that are listed.
    mcp: {
      files: [".codex/config.toml"],
      key: "mcp_servers",
      entry: (words) => ({ ...server(words), env_vars: variablesRead }),
    },
    hooks: { ...usualHooks, file: ".codex/hooks.json", root: topOfRepository },
    next: "Start Codex again, trust this project, and review the hooks with /hooks.",
  },
  {
    name: "gemini",
    aliases: ["gemini-cli"],
    skills: sharedSkills,
    // Gemini CLI keeps a variable that looks secret from a server, unless it is listed. One that is not set arrives empty.
    mcp: {
      files: [".gemini/settings.json"],
      key: "mcpServers",
      entry: (words) => ({ ...server(words), env: Object.fromEntries(secretsRead.map((name) => [name, `$${name}`])) }),
    },
    hooks: {
      file: ".gemini/settings.json",
      events: { start: "SessionStart", stop: "AfterAgent" },
      grouped: true,
      entry: (command) => ({ ...hook(command), timeout: timeout * 1000 }),
    },
    next: "Start Gemini CLI again, and trust this folder.",
  },
  {
    name: "cursor",
    skills: sharedSkills,
    mcp: { files: [".cursor/mcp.json"], key: "mcpServers", root: workspaceFolder, entry: server },
    hooks: {
      file: ".cursor/hooks.json",
      events: { start: "sessionStart", stop: "stop" },
      header: { version: 1 },
      grouped: false,
      entry: (command) => ({ command, timeout }),
    },
    next: "Enable the specproof server in Cursor's settings, and start a new chat.",
  },
  {
    name: "copilot",
    aliases: ["github-copilot"],
    skills: sharedSkills,
    mcp: {
      files: [".vscode/mcp.json"],
      key: "servers",
      root: workspaceFolder,
      entry: (words) => ({ type: "stdio", ...server(words) }),
    },
    otherMcp: usualMcp,
    hooks: {
      file: ".github/hooks/specproof.json",
      events: { start: "sessionStart", stop: "agentStop" },
      header: { version: 1 },
      grouped: false,
      entry: (command) => ({ type: "command", command, cwd: ".", timeoutSec: timeout }),
    },
    next: "Start a new Copilot session, and trust the specproof server.",
  },
  {
    name: "opencode",
    skills: sharedSkills,
    mcp: { files: ["opencode.json", "opencode.jsonc"], key: "mcp", entry: (command) => ({ type: "local", command }) },
    next: "Start opencode again. It gets no hooks, so the skill asks it to call verify before it finishes.",
  },
];

export function findAdapter(given: string): Adapter {
  const wanted = given.trim().toLowerCase().replaceAll(" ", "-");
  const adapter = adapters.find(({ name, aliases = [] }) => [name, ...aliases].includes(wanted));
  if (adapter) return adapter;
  const fix = `use one of ${adapters.map(({ name }) => name).join(", ")}`;
  throw new Refusal(error("unknown_agent", `there is no agent named ${plainLine(given, 60)}`, { fix }));
}

/** Our server's entry, with the variables of the one that is there, and whatever flags the user put after `mcp`. */
export function keepFlags(entry: Record<string, unknown>, present: unknown): Record<string, unknown> {
  const fields = Object.entries(entry).map(([field, ours]) => {
    const theirs = isRecord(present) ? present[field] : undefined;
    if (field === "env_vars" && Array.isArray(theirs)) return [field, [...new Set([...theirs, ...variablesRead])]];
    if (field === "env" && isRecord(ours) && isRecord(theirs)) return [field, { ...ours, ...theirs }];
    const isCommand = Array.isArray(ours) && Array.isArray(theirs) && theirs.includes("mcp");
    return [field, isCommand ? [...ours, ...theirs.slice(theirs.indexOf("mcp") + 1)] : ours];
  });
  return Object.fromEntries(fields);
}
