import { type Command, Option } from "commander";
import type { AnswerOutcome } from "../../actions/answer.js";
import type { NextOptions } from "../../actions/next.js";
import type { SpecOutcome } from "../../actions/spec.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";
import { paint } from "../terminal.js";

interface NewFlags extends SharedFlags {
  mission?: string;
  request?: string;
}

export function addNewCommand(program: Command): void {
  defineCommand(
    program,
    "new <title...>",
    "create a feature, at the first step of a mission",
    'new "Late fees"',
    'new "Which queue?" --mission research',
  )
    .option("--mission <key>", "plan (the default), software-dev, research, or one of the project's")
    .option("--request <text>", "what is wanted, in full (default: the title)")
    .action((words: string[], flags: NewFlags) =>
      respond(
        flags,
        async () => (await import("../../actions/new.js")).newFeature({ ...flags, title: words.join(" ") }),
        ({ feature, folder, mission }) =>
          `${plainLine(`Created ${folder}/ with the ${mission} mission.`)}\n\nNext: ${paint("cyan", `specproof next --feature ${feature}`)}`,
      ),
    );
}

interface NextFlags extends SharedFlags, Pick<NextOptions, "feature" | "result" | "answer" | "agent"> {
  mission?: string;
}

export function addNextCommand(program: Command): void {
  defineCommand(
    program,
    "next [feature]",
    "show a feature's open step, or report it done",
    "next",
    "next --feature late-fees --result success",
    'next --answer "PostgreSQL"',
  )
    .option("--feature <handle>", "its folder, slug, number or ULID (default: the only feature)")
    .addOption(new Option("--mission <handle>", "the same, as spec-kitty spells it").conflicts("feature"))
    .addOption(new Option("--result <result>", "how the open step went").choices(["success", "failed", "blocked"]))
    .option("--answer <text>", "the input that the open step is waiting for")
    .option("--agent <name>", "who did the step, for the record")
    .action(async (named: string | undefined, flags: NextFlags) => {
      const [{ next }, { renderNext }] = await Promise.all([
        import("../../actions/next.js"),
        import("../render-next.js"),
      ]);
      await respond(flags, () => next({ ...flags, feature: flags.feature ?? flags.mission ?? named }), renderNext);
    });
}

export function addSpecCommand(program: Command): void {
  defineCommand(
    program,
    "spec [feature]",
    "turn a feature's spec.md, or another tool's spec, into a PlanSpec",
    "spec 001",
    "spec .kiro/specs/discounts",
  ).action(async (feature: string | undefined, flags: SharedFlags) => {
    const { spec } = await import("../../actions/spec.js");
    await respond(flags, () => spec({ ...flags, feature }), renderSpec);
  });
}

function renderSpec({ specId, file, change, features, open }: SpecOutcome): string {
  const done = { created: `Wrote ${file}`, updated: `Updated ${file}`, unchanged: `${file} is up to date` };
  const rows = [
    ...features.map(
      ({ featureId, title, priority, criteria }) =>
        `${featureId}: ${title} (${priority}, ${criteria} ${criteria === 1 ? "criterion" : "criteria"})`,
    ),
    ...open.map(({ questionId, question }) => `${questionId}: ${question}`),
  ];
  const command = `specproof ${open.length > 0 ? "answer" : "run"} ${plainLine(specId)}`;
  return [plainLine(done[change]), ...rows.map((row) => `  ${plainLine(row)}`), `Next: ${paint("cyan", command)}`].join(
    "\n",
  );
}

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
    renderAnswer,
  );
}

function renderAnswer({ ok, spec, answered, open }: AnswerOutcome): string {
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
