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
  const request = words.length === 1 && words[0] === "-" ? await readStdin() : words.join(" ");
  if (flags.dryRun) {
    const [{ dryBuild }, { renderDryRun }] = await Promise.all([
      import("../../actions/dry-build.js"),
      import("../render-run.js"),
    ]);
    return respond(flags, () => dryBuild({ ...flags, request }), renderDryRun);
  }
  const [{ build }, { isLong }, { renderBuild }, { resumingCommand, watchRun }] = await Promise.all([
    import("../../actions/build.js"),
    import("../../formats/spec/draft-spec.js"),
    import("../render-build.js"),
    import("../watch-run.js"),
  ]);
  // A prompt with no terminal would wait for ever.
  const canAsk = !flags.json && process.stdin.isTTY && process.stdout.isTTY;
  const interview = canAsk ? (await import("../build-interview.js")).buildInterview : undefined;
  const retyped = isLong(request) ? "-" : request === words.join(" ") ? undefined : request.trim();
  const command = resumingCommand(retyped === undefined ? undefined : { words, as: retyped });
  await respond(
    flags,
    () => watchRun((watcher) => build({ ...flags, ...watcher, request, command, interview: interview?.(watcher) })),
    (result) => renderBuild(result, !canAsk),
  );
}

/** It stops once past the limit, which `build` then names. */
async function readStdin(): Promise<string> {
  const { maxRequestLength } = await import("../../actions/build.js");
  let text = "";
  for await (const piece of process.stdin.setEncoding("utf8")) {
    text += piece;
    if (text.length > maxRequestLength) break;
  }
  return text;
}
