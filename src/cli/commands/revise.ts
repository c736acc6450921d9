import type { Command } from "commander";
import type { ReviseOptions } from "../../actions/revise.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addRunFlags } from "../flags.js";
import { respond } from "../respond.js";

type Flags = SharedFlags & Omit<ReviseOptions, "feedback"> & { dryRun?: boolean };

export function addReviseCommand(program: Command): void {
  const examples = [
    'revise "use a 409, not a 400"',
    'revise spec-20260301-invoices "call it dueDate" --sprint 2',
    "revise - < review.md",
  ];
  const command = defineCommand(
    program,
    "revise <words...>",
    "change landed work as feedback asks, and prove it again; - reads it from stdin",
    ...examples,
  )
    .usage("[options] [spec] <feedback>")
    .option("--sprint <number-or-id>", "the sprint that it concerns (default: the planner's choice)")
    .option("--keep-criteria", "reword no criterion")
    .option("-y, --yes", "approve the rewordings without being asked");
  addRunFlags(command).action(async (words: string[], flags: Flags) => {
    if (words.length > 2) command.error("put the feedback in quotes");
    if (flags.dryRun) command.error("revise has no --dry-run; without --yes it asks before it rewords");
    await perform(words, flags);
  });
  command.options.find(({ long }) => long === "--dry-run")?.hideHelp();
}

async function perform(words: string[], flags: Flags): Promise<void> {
  const [{ maxFeedbackLength, revise }, { renderRevise }, { canAsk, readStdin }, { typedWords, watchRun }] =
    await Promise.all([
      import("../../actions/revise.js"),
      import("../render-build.js"),
      import("../keyboard.js"),
      import("../watch-run.js"),
    ]);
  const [said = "", spec] = words.toReversed();
  const { text, quoted } = said === "-" ? await readStdin(maxFeedbackLength) : { text: said, quoted: false };
  const ask = canAsk() ? (await import("../build-interview.js")).approveRevision : undefined;
  const typedFlags = typedWords(["revise", ...words]).filter(
    (word, at, all) => !/^(-y|--yes|--keep-criteria|--sprint(=.*)?|--)$/.test(word) && all[at - 1] !== "--sprint",
  );
  const options = { ...flags, spec, feedback: text, quoted, typedFlags };
  await respond(
    flags,
    () =>
      watchRun((watcher) =>
        revise({ ...options, ...watcher, approve: ask && ((one) => watcher.aside(() => ask(one))) }),
      ),
    (result) => renderRevise(result, !ask),
  );
}
