import type { VerifyOutcome } from "../actions/verify.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import type { Check, CriterionResult, Verdict } from "../formats/verdict.js";
import { toneOf, viewVerdict } from "../report/view-verdict.js";
import { paint, renderTable } from "./terminal.js";

export function renderVerify(result: VerifyOutcome): string {
  const { verdict, criteria, base, validation, ok } = result;
  const strictly = !ok && verdict === "DONE_WITH_CONCERNS" ? ", which --strict refuses" : "";
  const ending = [
    `${renderVerdict(verdict)}${strictly}  against ${base.id.slice(0, 7)} (${plainLine(base.chosen)})`,
    validation && paint("dim", `Wrote ${plainLine(validation)}`),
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

export function renderVerdict(verdict: Verdict | Check["status"], stream?: NodeJS.WriteStream): string {
  return paint(colours[toneOf(verdict)], verdict, stream);
}

export function renderCriteria(criteria: readonly CriterionResult[]): string {
  return renderTable(
    criteria.map(({ id, state, text }) => [plainLine(id), paint(colours[toneOf(state)], state), plainLine(text, 300)]),
  );
}

export function renderCheck({ name, status, evidence }: Check): string {
  return `  ${renderVerdict(status)}  ${plainLine(name)}: ${plainText(evidence).replaceAll("\n", "\n        ")}`;
}
