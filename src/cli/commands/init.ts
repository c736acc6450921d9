import { type Command, Option } from "commander";
import type { InitOptions } from "../../actions/init.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";
import { watchGates } from "../watch-gates.js";

export function addInitCommand(program: Command): void {
  defineCommand(program, "init", "write the detected gates to specproof.yaml", "init", "init --record-failures")
    .option("--record-failures", "run the tests, and list those that already fail as known")
    .addOption(new Option("--sandbox").hideHelp())
    .option("--no-sandbox", "run gates without a sandbox")
    .action(async (flags: SharedFlags & InitOptions) => {
      const [{ init }, { renderInit }] = await Promise.all([
        import("../../actions/init.js"),
        import("../render-init.js"),
      ]);
      const canAsk = !flags.json && process.stdin.isTTY && process.stdout.isTTY;
      await respond(
        flags,
        () =>
          watchGates((watch) => {
            const confirm = (message: string): Promise<boolean> => watch.aside(() => ask(message));
            return init({ ...flags, ...watch, confirm: canAsk ? confirm : undefined });
          }),
        renderInit,
      );
    });
}

async function ask(message: string): Promise<boolean> {
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message })) === true;
}
