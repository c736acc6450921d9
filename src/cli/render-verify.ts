import type { DriftOutcome } from "../actions/drift.js";
import type { VerifyOutcome } from "../actions/verify.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import type { Check, CriterionResult } from "../formats/verdict.js";
import { caveatOf, toneOf, viewVerdict } from "../report/view-verdict.js";
import { paint, renderTable } from "./terminal.js";

export function renderVerify(result: VerifyOutcome): string {
  const { verdict, criteria, base, validation, recorded, report, ok } = result;
  const strictly = !ok && verdict === "DONE_WITH_CONCERNS" ? ", which --strict refuses" : "";
  const caveat = caveatOf(result);
  const ending = [
    ...[validation, report].map((file) => file && paint("dim", `Wrote ${plainLine(file)}`)),
    recorded && `Wrote ${plainLine(recorded)}. Commit it, and specproof drift will watch these criteria.`,
    `${renderVerdict(verdict)}${strictly}  against ${base.id.slice(0, 7)} (${plainLine(base.chosen)})${caveat ? `; ${caveat}` : ""}`,
  ];
  const blocks = [tellingChecks(result).map(renderCheck), [renderCriteria(criteria)], ending];
  return blocks
    .map((lines) => lines.filter(Boolean).join("\n"))
    .filter(Boolean)
    .join("\n\n");
}

/** The worst last, where the eye lands. */
export function tellingChecks(result: Pick<VerifyOutcome, "checks">): Check[] {
  const { passed, objections } = viewVerdict(result);
  return [...passed, ...objections.toSorted((a, b) => +(a.status === "FAIL") - +(b.status === "FAIL"))];
}

const colours = { good: "green", warn: "yellow", bad: "red", busy: "cyan", quiet: "dim" } as const;

export function renderVerdict(verdict: string): string {
  return paint(colours[toneOf(verdict)], verdict);
}

/** Another tool's criteria go by their ids at home, each with the test that shows it. */
export function renderCriteria(criteria: readonly CriterionResult[]): string {
  const rows = criteria.map(({ id, source, state, text, trials = [] }) => {
    const told = source === undefined ? text : text.replace(`${source.split(" / ").at(-1)}: `, "");
    const best =
      trials.find(({ before, after }) => (state === "failed" ? after === "failed" : before === "fails")) ?? trials[0];
    const words =
      source !== undefined && best
        ? `by "${best.test}"${trials.length > 1 ? ` and ${trials.length - 1} more` : ""}`
        : told;
    return { id: source ?? id, state, words };
  });
  return renderStates(rows);
}

export function renderDrift({ criteria }: DriftOutcome): string {
  const specs = [...new Set(criteria.map(({ spec }) => spec))].map((spec) => {
    const rows = criteria
      .filter((one) => one.spec === spec)
      .map(({ id, source, state, evidence }) => ({ id: source ?? id, state, words: evidence }));
    return `${paint("bold", plainLine(spec))}\n${renderStates(rows)}`;
  });
  const kept = criteria.filter(({ state }) => state === "kept").length;
  return [...specs, `${kept} of ${criteria.length} kept`].join("\n\n");
}

/** An id that is a phrase takes a line of its own. */
function renderStates(rows: { id: string; state: string; words: string }[]): string {
  const painted = (state: string): string =>
    paint(colours[toneOf(state)], state.padEnd(rows.some(({ id }) => id.length > 24) ? 8 : 0));
  if (rows.every(({ id }) => id.length <= 24))
    return renderTable(rows.map(({ id, state, words }) => [plainLine(id), painted(state), plainLine(words, 300)]));
  return rows
    .map(
      ({ id, state, words }) =>
        `  ${painted(state)}  ${plainLine(id)}\n            ${paint("dim", plainLine(words, 200))}`,
    )
    .join("\n");
}

export function renderCheck({ name, status, evidence }: Check): string {
  return `  ${renderVerdict(status)}  ${plainLine(name)}: ${plainText(evidence).replaceAll("\n", "\n        ")}`;
}
