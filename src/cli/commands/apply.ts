import type { Command } from "commander";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { interruptSignal } from "../interrupt-signal.js";
import { respond } from "../respond.js";

export function addApplyCommand(program: Command): void {
  defineCommand(
    program,
    "apply [run]",
    "bring a spec's branch into the current one",
    "apply",
    "apply spec-20260301-invoices",
  ).action(async (run: string | undefined, flags: SharedFlags) => {
    const { apply } = await import("../../actions/apply.js");
    await respond(
      flags,
      () => apply({ ...flags, run, signal: interruptSignal() }),
      ({ ok, branch, commits }) => {
        if (!ok) return "";
        return plainLine(
          commits === 0
            ? `${branch} is already applied.`
            : `Applied ${commits} ${commits === 1 ? "commit" : "commits"} from ${branch}.`,
        );
      },
    );
  });
}
