import { existsSync } from "node:fs";
import path from "node:path";
import { parse } from "shell-quote";
import * as z from "zod/mini";
import { plainLine } from "../../formats/plain-text.js";
import { isTestFile } from "../../languages/index.js";
import type { GateRunOptions, Rules } from "../../proof/gates/gate.js";
import { gateEnvironment, runScript } from "../../proof/gates/gate-environment.js";
import { readRules } from "../../proof/gates/read-rules.js";
import { runGates } from "../../proof/gates/run-gates.js";
import { localise } from "../../runners/explain-failure.js";
import { findSecrets } from "../../workspace/find-secrets.js";
import { entriesOf, git } from "../../workspace/git.js";
import { hasSandbox } from "../../workspace/sandbox.js";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";
import type { Job } from "../builder.js";
import { resultLimit, visiblePath } from "./looking.js";
import { BadCall, defineTool, type Tool } from "./tool.js";

const longestSeconds = 300;

/** `run`: any command in the sandbox, with no network. Where there is no sandbox, only the gates. */
export async function runningTool(job: Job, contextTokens: number | undefined): Promise<Tool> {
  const { copy, gates, journal, sprint } = job;
  const { root, folder } = copy;
  const found = await readRules(root, copy.start);
  const rules = { ...found, gates: [...found.gates, ...(found.firstTestGate ? [found.firstTestGate] : [])] };
  const confined = gates.sandbox && (await hasSandbox(gates.onNotice));
  const commands = rules.gates.map(({ command }) => command).join(" | ");
  const description = confined
    ? "Run a shell command in the project's root, with no network."
    : `Run one of: ${plainLine(commands, 300)}. Test files may follow the test command.`;

  let furnished: Promise<void> | undefined;
  return defineTool("run", description, { command: z.string() }, async ({ command }) => {
    furnished ??= copy.furnish();
    const [secrets] = await Promise.all([findSecrets(root), furnished]);
    const before = await copy.snapshot();
    journal.onActivity?.({ kind: "gate", task: sprint.id, command });
    const options = { ...gates, onGate: undefined, root, untrusted: { hidden: secrets.files } };
    const { ending, output } = await (confined ? runConfined : runGate)(command, folder, rules, options);
    const shown = headAndTail(secrets.redact(output).trim(), resultLimit(contextTokens) / 2);
    return [ending, shown, await describeEffects(root, before, await copy.snapshot())].filter(Boolean).join("\n");
  });
}

interface Ran {
  ending: string;
  output: string;
}

function runConfined(script: string, folder: string, rules: Rules, options: GateRunOptions): Promise<Ran> {
  const timeoutSeconds = Math.min(rules.timeoutSeconds, longestSeconds);
  return withScratchFolder(async (scratch) => {
    const invocation = { script, env: gateEnvironment(folder, options) };
    const { exitCode, timedOut, output } = await runScript(invocation, { folder, scratch, timeoutSeconds }, options);
    const ending = timedOut
      ? `Stopped after ${timeoutSeconds} s.`
      : `Exit code ${exitCode ?? "none, as it was killed"}.`;
    return { ending, output: localise(output, folder) };
  });
}

/** The model's words never reach a shell: they only choose a gate of the base, and test files that exist. */
async function runGate(command: string, folder: string, rules: Rules, options: GateRunOptions): Promise<Ran> {
  const typed = `${command.trim()} `;
  const gate = rules.gates.findLast((one) => typed.startsWith(`${one.command} `));
  const words = parse(typed.slice(gate?.command.length)).filter((word) => word !== "--");
  const files = words.flatMap((word) => (typeof word === "string" ? visiblePath(folder, word) : []));
  const areTests = files.every((file) => isTestFile(file) && existsSync(path.join(folder, file)));
  if (!gate || files.length < words.length || !areTests || (files.length > 0 && gate.name !== "test")) {
    const commands = rules.gates.map((one) => `\`${one.command}\``).join(", ");
    throw new BadCall(
      `there is no sandbox here, so only these can run: ${commands || "nothing"}. Only paths of test files may follow.`,
    );
  }
  const needed = rules.gates.filter((one) => one === gate || (one.name === "build" && gate.name === "test"));
  const runs = await runGates(
    folder,
    { ...rules, gates: needed },
    { ...options, only: files.length > 0 ? files : undefined },
  );
  const telling = runs.find(({ outcome }) => outcome !== "passed") ?? runs.at(-1);
  return { ending: `${telling?.gate.command}: ${telling?.outcome.replace("_", " ")}.`, output: telling?.output ?? "" };
}

/** Runners put their failures and totals last. */
function headAndTail(output: string, length: number): string {
  if (output.length <= length) return output;
  const [head, tail] = [output.slice(0, length / 4), output.slice(-(3 * length) / 4)];
  return `${head}\n(${output.length - head.length - tail.length} characters are left out. Narrow the command to see them.)\n${tail}`;
}

async function describeEffects(root: string, before: string, after: string): Promise<string> {
  if (before === after) return "";
  const files = entriesOf(await git(root, ["diff-tree", "-r", "-z", "--name-only", "--relative", before, after]));
  return `(It changed ${plainLine(files.join(", "), 600)}. That will be in the commit.)`;
}
