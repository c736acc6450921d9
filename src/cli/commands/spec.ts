import type { Command } from "commander";
import type { SpecOutcome } from "../../actions/spec.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineCommand, type SharedFlags } from "../define-command.js";
import { paint } from "../paint.js";
import { respond } from "../respond.js";

export function addSpecCommand(program: Command): void {
  defineCommand(
    program,
    "spec [feature]",
    "turn a feature's spec.md into a PlanSpec",
    "spec 001",
    "spec discounts",
  ).action(async (feature: string | undefined, flags: SharedFlags) => {
    const { spec } = await import("../../actions/spec.js");
    await respond(flags, () => spec({ ...flags, feature }), render);
  });
}

function render({ specId, file, change, features, open }: SpecOutcome): string {
  const done = { created: `Wrote ${file}`, updated: `Updated ${file}`, unchanged: `${file} is up to date` };
  const rows = [
    ...features.map(
      ({ featureId, title, priority, criteria }) =>
        `${featureId}: ${title} (${priority}, ${criteria} ${criteria === 1 ? "criterion" : "criteria"})`,
    ),
    ...open.map(({ questionId, question }) => `${questionId}: ${question}`),
  ];
  const command = `specproof ${open.length > 0 ? "answer" : "run"} ${plainLine(specId)}`;
  return [plainLine(done[change]), ...rows.map((row) => `  ${plainLine(row)}`), `Next: ${paint("cyan", command)}`].join(
    "\n",
  );
}
