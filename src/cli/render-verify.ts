import type { VerifyOutcome } from "../actions/verify.js";
import { plainLine } from "../formats/plain-text.js";
import type { Check } from "../formats/verdict.js";
import { paint } from "./paint.js";
import { renderCheck, renderCriteria, renderVerdict } from "./render-judgement.js";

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

/** The worst last, where the eye lands. A contract's many checks come first, and those that pass are told as one. */
export function tellingChecks({ checks }: Pick<VerifyOutcome, "checks">): Check[] {
  const contractChecks = checks.findIndex(({ name }) => name === "files_match_diff");
  const rest = checks.filter(({ status }, index) => index >= contractChecks || status !== "PASS");
  const folded = checks.length - rest.length;
  const all: Check[] = [
    ...(folded > 0
      ? [{ name: "contract", status: "PASS", evidence: `${folded} checks of its form pass` } as const]
      : []),
    ...rest,
  ];
  return ["PASS", "WARN", "FAIL"].flatMap((wanted) => all.filter(({ status }) => status === wanted));
}
