import type { Command } from "commander";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { paint } from "../paint.js";
import { respond } from "../respond.js";

interface Flags extends SharedFlags {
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
    .action((words: string[], flags: Flags) =>
      respond(
        flags,
        async () => (await import("../../actions/new.js")).newFeature({ ...flags, title: words.join(" ") }),
        ({ feature, folder, mission }) =>
          `${plainLine(`Created ${folder}/ with the ${mission} mission.`)}\n\nNext: ${paint("cyan", `specproof next --feature ${feature}`)}`,
      ),
    );
}
