import type { InitOutcome } from "../actions/init.js";
import { plainLine } from "../formats/plain-text.js";
import { renderTable } from "./render-table.js";

export function renderInit({ file, changed, gates, recorded }: InitOutcome): string {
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
