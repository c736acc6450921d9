import type { Command } from "commander";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";

export function addSchemaCommand(program: Command): void {
  defineCommand(
    program,
    "schema <format>",
    "print a format's JSON Schema, for editors",
    "schema plan > plan.schema.json",
  )
    .addHelpText("after", "\nFormats: spec, sprint, plan, builder, validation, settings")
    .action((format: string, flags: SharedFlags) =>
      respond(
        flags,
        async () => (await import("../../actions/schema.js")).schema({ format }),
        ({ schema }) => JSON.stringify(schema, null, 2),
        "verbatim",
      ),
    );
}
