import { type Command, Option } from "commander";
import type { InitOptions, InitOutcome } from "../../actions/init.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { renderTable } from "../render-table.js";
import { respond } from "../respond.js";
import { watchGates } from "../watch-gates.js";

export function addInitCommand(program: Command): void {
  defineCommand(program, "init", "write the detected gates to specproof.yaml", "init", "init --record-failures")
    .option("--record-failures", "run the tests, and list those that already fail as known")
    .addOption(new Option("--sandbox").hideHelp())
    .option("--no-sandbox", "run gates without a sandbox")
    .action(async (flags: SharedFlags & InitOptions) => {
      const { init } = await import("../../actions/init.js");
      const confirm = !flags.json && process.stdin.isTTY && process.stdout.isTTY ? ask : undefined;
      await respond(flags, () => watchGates((watch) => init({ ...flags, ...watch, confirm })), render);
    });
}

async function ask(message: string): Promise<boolean> {
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message })) === true;
}

function render({ file, changed, gates, recorded }: InitOutcome): string {
  const unasked = recorded === undefined && gates.some(({ name }) => name === "test");
  return [
    renderTable(gates.map(({ name, command, runner }) => [name, plainLine(command), runner ? `(${runner})` : ""])),
    ...(recorded ?? []).map((test) => `  known failure: ${plainLine(test)}`),
    recorded?.length === 0 && "No test fails that is not already known.",
    changed ? `Wrote ${file}. Commit it: the rules are read from the base.` : `${file} already has all this.`,
    unasked && "If some tests already fail: specproof init --record-failures",
  ]
    .filter(Boolean)
    .join("\n");
}
