import { type Command, Option } from "commander";
import type { BuildOptions } from "../../actions/build.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addRunFlags } from "../flags.js";
import { respond } from "../respond.js";

type Flags = SharedFlags & Omit<BuildOptions, "request"> & { dryRun?: boolean };

export function addBuildCommand(program: Command): void {
  const examples = [
    'build "add rate limiting to the API"',
    "build - < request.md",
    'build --quick "add slugify(title) to src/text.js"',
  ];
  const command = defineCommand(
    program,
    "build <request...>",
    "take a request to proven commits, or resume it; - reads it from stdin",
    ...examples,
  )
    .option("--quick", "go straight to a one-feature spec, with no mission")
    .option("-y, --yes", "approve the criteria without being asked")
    .addOption(
      new Option("--scaffold <kind>", "start an empty folder as a plain scaffold").choices(["node", "python"]),
    );
  addRunFlags(command).action((words: string[], flags: Flags) => perform(words, flags));
}

async function perform(words: string[], flags: Flags): Promise<void> {
  const { canAsk, readStdin } = await import("../keyboard.js");
  const { text: request, quoted } =
    words.join(" ") === "-"
      ? await readStdin((await import("../../actions/build.js")).maxRequestLength)
      : { text: words.join(" "), quoted: false };
  if (flags.dryRun) {
    const [{ dryBuild }, { renderDryRun }] = await Promise.all([
      import("../../actions/build.js"),
      import("../render-run.js"),
    ]);
    return respond(flags, () => dryBuild({ ...flags, request, quoted }), renderDryRun);
  }
  const [{ build }, { standsApart }, { renderBuild }, { resumingCommand, watchRun }] = await Promise.all([
    import("../../actions/build.js"),
    import("../../formats/spec/draft-spec.js"),
    import("../render-build.js"),
    import("../watch-run.js"),
  ]);
  const interview = canAsk() ? (await import("../build-interview.js")).buildInterview : undefined;
  const retyped = quoted || standsApart(request) ? "-" : request === words.join(" ") ? undefined : request.trim();
  const command = resumingCommand(retyped === undefined ? undefined : { words, as: retyped });
  await respond(
    flags,
    () =>
      watchRun((watcher) => build({ ...flags, ...watcher, request, quoted, command, interview: interview?.(watcher) })),
    (result) => renderBuild(result, !interview),
  );
}
