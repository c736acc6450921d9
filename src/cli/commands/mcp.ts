import { type Command, InvalidArgumentError } from "commander";
import type { ServerFlags } from "../../mcp/define-tool.js";
import { addAgentFlags } from "../agent-flags.js";
import { defineCommand } from "../define-command.js";
import { interruptSignal } from "../interrupt-signal.js";
import { addModelFlags } from "../model-flags.js";

/** Clients give up on a call after 60 seconds. */
const longestWait = 55;

export function addMcpCommand(program: Command): void {
  const examples = ["mcp", "mcp --base-url http://localhost:1234/v1 --wait 20"];
  const command = defineCommand(program, "mcp", "serve a coding agent over MCP, on stdio", ...examples)
    .option("--wait <seconds>", "how long a call waits before its work goes on in the background", parseWait, 45)
    .option(
      "--allow-read <file>",
      "let plans read a secret file (repeatable)",
      (file: string, files: string[] = []) => [...files, file],
    )
    .option("--base <revision>", "what verify compares with (default: where this branch left the default one)")
    .option("--allow-test-changes", "in verify, an old test that no longer holds is only a concern")
    .option("--allow-gate-changes", "in verify, run the change's gates instead of the base's")
    .option("--strict", "concerns and warnings fail");
  addModelFlags(addAgentFlags(command)).action(async ({ wait, ...flags }: ServerFlags & { wait: number }) => {
    const { serveMcp } = await import("../../mcp/serve-mcp.js");
    await serveMcp({ flags, waitSeconds: wait, signal: interruptSignal() });
  });
}

function parseWait(given: string): number {
  const seconds = Number(given);
  if (seconds > 0 && seconds <= longestWait) return seconds;
  throw new InvalidArgumentError(`Give a number above 0 and up to ${longestWait}.`);
}
