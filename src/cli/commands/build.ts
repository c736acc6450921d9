import { type Command, Option } from "commander";
import type { BuildOptions } from "../../actions/build.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addRunFlags } from "../flags.js";
import { respond } from "../respond.js";

type Flags = SharedFlags & Omit<BuildOptions, "request"> & { dryRun?: boolean };

export function addBuildCommand(program: Command): void {
  const examples = ['build "add rate limiting to the API"', 'build --quick "add slugify(title) to src/text.js"'];
  const command = defineCommand(
    program,
    "build <request...>",
    "take a request to proven commits, or resume it",
    ...examples,
  )
    .option("--quick", "go straight to a one-feature spec, with no mission")
    .option("-y, --yes", "approve the criteria without being asked")
    .addOption(
      new Option("--scaffold <kind>", "start an empty folder as a plain scaffold").choices(["node", "python"]),
    );
  addRunFlags(command).action((words: string[], flags: Flags) => perform(words.join(" "), flags));
}

async function perform(request: string, flags: Flags): Promise<void> {
  if (flags.dryRun) {
    const [{ dryBuild }, { renderDryRun }] = await Promise.all([
      import("../../actions/dry-build.js"),
      import("../render-run.js"),
    ]);
    return respond(flags, () => dryBuild({ ...flags, request }), renderDryRun);
  }
  const [{ build }, { renderBuild }, { resumingCommand, watchRun }] = await Promise.all([
    import("../../actions/build.js"),
    import("../render-build.js"),
    import("../watch-run.js"),
  ]);
  // A prompt with no terminal would wait for ever.
  const canAsk = !flags.json && process.stdin.isTTY && process.stdout.isTTY;
  const interview = canAsk ? (await import("../build-interview.js")).buildInterview : undefined;
  const command = resumingCommand();
  await respond(
    flags,
    () => watchRun((watcher) => build({ ...flags, ...watcher, request, command, interview: interview?.(watcher) })),
    (result) => renderBuild(result, !canAsk),
  );
}
