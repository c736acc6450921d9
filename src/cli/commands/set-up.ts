import type { Command } from "commander";
import type { DoctorOptions } from "../../actions/doctor.js";
import type { InitOptions } from "../../actions/init.js";
import type { InstallOutcome } from "../../actions/install.js";
import { plainText } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { addAgentFlags, addModelFlags, addPermissionFlags } from "../flags.js";
import { respond } from "../respond.js";
import { watchGates } from "../watch-gates.js";

export function addInitCommand(program: Command): void {
  const command = defineCommand(
    program,
    "init",
    "write specproof.yaml, as detected or as a model works it out",
    "init",
    "init --record-failures",
    "init --model anthropic:claude-sonnet-5",
  );
  addPermissionFlags(addModelFlags(command))
    .option("-y, --yes", "take the settings that a model works out, without being asked")
    .option("--record-failures", "run the tests, and list those that already fail as known")
    .action(async (flags: SharedFlags & InitOptions) => {
      const [{ init }, { renderInit }] = await Promise.all([
        import("../../actions/init.js"),
        import("../render-set-up.js"),
      ]);
      await respond(flags, () => watchGates((watch) => init({ ...flags, ...watch })), renderInit);
    });
}

export function addDoctorCommand(program: Command): void {
  const command = defineCommand(
    program,
    "doctor",
    "run the gates, and show what a run would use and what to fix",
    "doctor",
    "doctor --model anthropic:claude-sonnet-5",
    "doctor --base-url http://gpu-box:8000/v1",
  );
  addPermissionFlags(addModelFlags(addAgentFlags(command))).action(async (flags: SharedFlags & DoctorOptions) => {
    const [{ doctor }, { renderDoctor }] = await Promise.all([
      import("../../actions/doctor.js"),
      import("../render-set-up.js"),
    ]);
    await respond(flags, () => watchGates((watch) => doctor({ ...flags, ...watch })), renderDoctor);
  });
}

export function addSchemaCommand(program: Command): void {
  defineCommand(
    program,
    "schema <format>",
    "print a format's JSON Schema, for editors",
    "schema plan > plan.schema.json",
  )
    .addHelpText("after", "\nFormats: spec, sprint, plan, builder, validation, settings, mission, template")
    .action((format: string, flags: SharedFlags) =>
      respond(
        flags,
        async () => (await import("../../actions/schema.js")).schema({ format }),
        ({ schema }) => JSON.stringify(schema, null, 2),
        "verbatim",
      ),
    );
}

export function addInstallCommand(program: Command): void {
  defineCommand(
    program,
    "install <agent>",
    "set up claude, codex, gemini, cursor, copilot or opencode in this project",
    "install claude",
    "install cursor --remove",
  )
    .summary("set up a coding agent in this project")
    .option("--remove", "take the skill, the MCP entry and the hooks out again")
    .action(async (agent: string, flags: SharedFlags & { remove?: boolean }) => {
      const { install } = await import("../../actions/install.js");
      await respond(flags, () => install({ ...flags, agent }), render, "verbatim");
    });
}

function render({ agent, changes, next }: InstallOutcome): string {
  if (changes.length === 0) return `Nothing to change for ${agent}.`;
  const lines = changes.flatMap(({ file, change, diff }) => {
    const isWholeSkill = file.endsWith(".md") && change !== "updated";
    return [`${change} ${file}`, ...(isWholeSkill ? [] : diff.split("\n").map((line) => `  ${line}`))];
  });
  return plainText([...lines, ...(next ? ["", next] : [])].join("\n"));
}
