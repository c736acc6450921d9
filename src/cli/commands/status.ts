import type { Command } from "commander";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { respond } from "../respond.js";

export function addStatusCommand(program: Command): void {
  defineCommand(
    program,
    "status [id]",
    "show features, specs and runs, and what to type next",
    "status",
    "status spec-20260301-invoices",
  ).action(async (id: string | undefined, flags: SharedFlags) => {
    const [{ status }, { renderStatus }] = await Promise.all([
      import("../../actions/status.js"),
      import("../render-status.js"),
    ]);
    await respond(
      flags,
      () => status({ ...flags, id }),
      (result) => renderStatus(result, id !== undefined),
    );
  });
}
