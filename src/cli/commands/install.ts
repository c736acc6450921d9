import type { Command } from "commander";
import type { InstallOutcome } from "../../actions/install.js";
import { plainText } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";

export function addInstallCommand(program: Command): void {
  defineCommand(
    program,
    "install <agent>",
    "set up claude, codex, gemini, cursor, copilot or opencode in this project",
    "install claude",
    "install cursor --remove",
  )
    .summary("set up a coding agent in this project")
    .option("--remove", "take the skill, the MCP entry and the hooks out again")
    .action(async (agent: string, flags: SharedFlags & { remove?: boolean }) => {
      const { install } = await import("../../actions/install.js");
      await respond(flags, () => install({ ...flags, agent }), render, "verbatim");
    });
}

function render({ agent, changes, next }: InstallOutcome): string {
  if (changes.length === 0) return `Nothing to change for ${agent}.`;
  const lines = changes.flatMap(({ file, change, diff }) => {
    const isWholeSkill = file.endsWith(".md") && change !== "updated";
    return [`${change} ${file}`, ...(isWholeSkill ? [] : diff.split("\n").map((line) => `  ${line}`))];
  });
  return plainText([...lines, ...(next ? ["", next] : [])].join("\n"));
}
