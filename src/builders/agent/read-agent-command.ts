import { homedir } from "node:os";
import path from "node:path";
import { parse } from "shell-quote";
import type { AgentSource } from "../../config/settings.js";
import { error, Refusal } from "../../formats/diagnostic.js";
import { findProgram, foldersOnPath } from "../../workspace/find-program.js";

/** An agent either changes the files of a copy, or only gives an answer. */
export type Errand = "building" | "answering";

export interface AgentCommand {
  /** Without the arguments, which may hold a key. */
  name: string;
  protocol: Protocol;
  argv: Record<Errand, string[]>;
}

interface KnownAgent {
  protocol: Protocol;
  argv: string[];
  /** Further arguments that let it change files and run tests with nobody there to ask. */
  building?: string[];
  /** Further arguments for when only its answer is wanted. */
  answering?: string[];
}

/** Each headless one reads its prompt from stdin, and prints its final message alone on stdout. */
const knownAgents = new Map<string, KnownAgent>([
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

const choices = `one of ${[...knownAgents.keys()].join(", ")}, a headless command, or acp:<command>`;

/** Reads `claude`, `claude --model opus`, `acp:my-agent --stdio` or any headless command, and finds its program. */
export function readAgentCommand(
  { command, folder }: Pick<AgentSource, "command" | "folder">,
  env: NodeJS.ProcessEnv = process.env,
): AgentCommand {
  const prefix = /^(acp|headless):/.exec(command)?.[0] ?? "";
  const [first, ...rest] = wordsOf(command.slice(prefix.length), env);
  if (!first) throw new Refusal(error("bad_agent", "the agent's command names no program", { fix: `give ${choices}` }));

  // A word after the name, as in `opencode run`, makes it a command of the user's own.
  const known = prefix === "" && (rest[0] ?? "-").startsWith("-") ? knownAgents.get(first) : undefined;
  const [name = first, ...fixed] = known?.argv ?? [];
  const program = locateAgent(name, folder, env);
  const argvFor = (errand: Errand): string[] => [program, ...fixed, ...(known?.[errand] ?? []), ...rest];
  return {
    name: path.basename(first),
    protocol: known?.protocol ?? (prefix === "acp:" ? "acp" : "headless"),
    argv: { building: argvFor("building"), answering: argvFor("answering") },
  };
}

function wordsOf(command: string, env: NodeJS.ProcessEnv): string[] {
  const refusal = new Refusal(
    error("bad_agent", "the agent's command must be one program and its arguments", {
      fix: "put pipes, redirections and the like in a script, or in sh -c '…'",
    }),
  );
  let words: ReturnType<typeof parse>;
  try {
    words = parse(command, env);
  } catch {
    throw refusal;
  }
  return words.map((word) => {
    if (typeof word === "string") return word.startsWith("~/") ? path.join(homedir(), word.slice(2)) : word;
    if ("pattern" in word) return word.pattern;
    throw refusal;
  });
}

/** By its full path, so that no file of the copy is ever taken for it. */
function locateAgent(name: string, folder: string, env: NodeJS.ProcessEnv): string {
  const program = findProgram(name, name.includes("/") ? [folder] : foldersOnPath(env));
  if (program !== undefined) return program;
  const message = `the agent's program ${name} is ${name.includes("/") ? "no executable file" : "not on the PATH"}`;
  throw new Refusal(error("no_agent", message, { fix: `install it, or give ${choices}` }));
}

type Protocol = "acp" | "headless";
