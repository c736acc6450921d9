import type { Command } from "commander";
import type { AnswerOutcome } from "../../actions/answer.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { paint } from "../paint.js";
import { respond } from "../respond.js";

export function addAnswerCommand(program: Command): void {
  // `plan answer` is how agent-bober spells it.
  const plan = program
    .command("plan", { hidden: true })
    .description("another way to spell answer")
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText("after", "\nExamples:\n  specproof plan answer spec-20260326-user-auth Q1 B");
  for (const parent of [program, plan]) {
    defineCommand(
      parent,
      "answer [specId] [questionId] [answer...]",
      "answer a spec's open questions",
      "answer",
      "answer spec-20260326-user-auth Q1 B",
      'answer spec-20260326-user-auth Q2 "Lock it after five tries"',
    ).action(perform);
  }
}

type Argument = string | undefined;

function perform(spec: Argument, questionId: Argument, words: string[], flags: SharedFlags): Promise<void> {
  const given = words.length > 0 ? words.join(" ") : undefined;
  // A prompt with no terminal would wait for ever.
  const canAsk = given === undefined && !flags.json && process.stdin.isTTY && process.stdout.isTTY;
  return respond(
    flags,
    async () => {
      const { answer } = await import("../../actions/answer.js");
      const interview = canAsk ? (await import("../terminal-interview.js")).terminalInterview : undefined;
      return answer({ project: flags.project, spec, questionId, answer: given, interview });
    },
    render,
  );
}

function render({ ok, spec, answered, open }: AnswerOutcome): string {
  if (spec === undefined) return ok ? "No spec is waiting for an answer." : "";
  const lines = answered.map(
    ({ questionId, answer }) => `${paint("green", "✓")} ${plainLine(`${questionId}: ${answer}`)}`,
  );
  const specId = plainLine(spec.specId);
  if (open.length > 0) lines.push(`${specId} is waiting for ${plainLine(open.map((q) => q.questionId).join(", "))}.`);
  else if (spec.status === "completed") lines.push(`${specId} is completed, and no question is open.`);
  else lines.push(`No question is open. Next: ${paint("cyan", `specproof run ${plainLine(spec.handle)}`)}`);
  return lines.join("\n");
}
