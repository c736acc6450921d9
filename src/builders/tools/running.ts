import * as z from "zod/mini";
import { plainLine } from "../../formats/plain-text.js";
import { localise } from "../../runners/explain-failure.js";
import { prepareRedaction } from "../../workspace/find-secrets.js";
import type { Effects, Job } from "../builder.js";
import type { ToolResult } from "./conversation.js";
import { resultLimit } from "./looking.js";
import { defineTool, type Tool } from "./tool.js";

const description =
  "Run a shell command in the project's root. The project's databases are running, and yours alone. There is no network, but the package manager can install. What you start with & keeps running.";

/** `run`: any command, in the sprint's environment. */
export function runningTool(
  { copy, journal, sprint }: Job,
  contextTokens: number | undefined,
): Tool<Omit<ToolResult, "headline">> {
  return defineTool("run", description, { command: z.string() }, async ({ command }) => {
    const redact = await prepareRedaction(copy.root);
    journal.onActivity?.({ kind: "gate", task: sprint.id, command });
    const { exitCode, timedOut, output, ...effects } = await copy.exec(command);
    const ending = timedOut ? "Stopped at the time limit." : `Exit code ${exitCode ?? "none, as it was killed"}.`;
    const printed = redact(localise(output, copy.folder))
      .replace(/^\s*\n/, "")
      .trimEnd();
    const shown = headAndTail(printed, resultLimit(contextTokens) / 2);
    const text = [ending, shown, ...describeEffects(effects)].filter(Boolean).join("\n");
    return { outcome: "ok", exitCode: timedOut ? null : (exitCode ?? null), text };
  });
}

/** Runners put their failures and totals last. */
function headAndTail(output: string, length: number): string {
  if (output.length <= length) return output;
  const [head, tail] = [output.slice(0, length / 4), output.slice(-(3 * length) / 4)];
  return `${head}\n(${output.length - head.length - tail.length} characters are left out. Narrow the command to see them.)\n${tail}`;
}

function describeEffects({ changed, leftOut }: Effects): string[] {
  const list = (files: string[]): string => plainLine(files.join(", "), 600);
  return [
    changed.length > 0 ? `(It changed ${list(changed)}. That will be in the commit.)` : "",
    leftOut.length > 0 ? `(The tests wrote ${list(leftOut)}. That stays out of the commit.)` : "",
  ];
}
