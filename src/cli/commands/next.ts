import { type Command, Option } from "commander";
import type { NextOptions } from "../../actions/next.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";

interface Flags extends SharedFlags, Pick<NextOptions, "feature" | "result" | "answer" | "agent"> {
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
    .action(async (named: string | undefined, flags: Flags) => {
      const [{ next }, { renderNext }] = await Promise.all([
        import("../../actions/next.js"),
        import("../render-next.js"),
      ]);
      await respond(flags, () => next({ ...flags, feature: flags.feature ?? flags.mission ?? named }), renderNext);
    });
}
