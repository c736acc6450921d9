import type { Command } from "commander";

export function addAgentFlags(command: Command): Command {
  return command
    .option(
      "--agent <name-or-command>",
      "a coding agent builds: claude, codex, opencode, …, a command or acp:<command>",
    )
    .option("--planner-agent <name-or-command>", "a coding agent plans (default: --agent)")
    .option("--agent-turns <count>", "an agent's turns at one sprint (default: 3)")
    .option("--agent-minutes <minutes>", "the time limit of one turn (default: 30)")
    .option(
      "--tests-changed <name-or-file>",
      "an existing test that the builder may change (repeatable)",
      (test: string, tests: string[] = []) => [...tests, test],
    );
}
