import type { BuildOutcome } from "../actions/build.js";
import type { ReviseOutcome } from "../actions/revise.js";
import type { RunOutcome } from "../actions/run.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import { unmarked } from "../formats/spec/criterion-marks.js";
import { describeRevision, type Revision } from "../formats/sprint/revision.js";
import { describeCriterion, type Proposal } from "../missions/build/proposal-of.js";
import { renderCosts, renderRun } from "./render-run.js";
import { renderVerdict } from "./render-verify.js";
import { paint, type Style } from "./terminal.js";

/** `withProposal` is false where a prompt has already shown it. */
export function renderBuild(result: BuildOutcome, withProposal: boolean): string {
  return renderPlanned(result, withProposal && result.proposal && renderProposal(result.proposal));
}

export function renderRevise(result: ReviseOutcome, withRevision: boolean): string {
  return renderPlanned(result, withRevision && result.revision && renderRevision(result.revision));
}

/** The feedback's lines are set off, so that none can pass for ours. */
export function renderRevision(revision: Revision): string {
  const feedback = revision.feedback.split("\n").map((line) => paint("dim", `> ${plainLine(line)}`));
  const style = (line: string): Style => (line.startsWith("-") ? "red" : line.startsWith("+") ? "green" : "bold");
  return [...feedback, "", ...describeRevision(revision).map((line) => paint(style(line), plainLine(line)))].join("\n");
}

function renderPlanned(result: RunOutcome, proposal: string | false | undefined): string {
  if (result.runId !== null) return renderRun(result);

  const costs = renderCosts(result);
  const state = result.stopped ? paint("yellow", "STOPPED") : renderVerdict(result.verdict);
  return [
    ...(proposal ? ["", proposal] : []),
    ...(costs ? ["", costs] : []),
    "",
    `${state}  no sprint has started`,
    `Next: ${paint("cyan", plainText(result.next ?? ""))}`,
  ].join("\n");
}

export function renderProposal({ file, title, features, criteria, answers }: Proposal): string {
  const listed = (some: Proposal["criteria"]): string[] =>
    some.map((one) => `  ${paint("dim", plainLine(one.id))}  ${plainLine(describeCriterion(one))}`);
  const belongs = (id: string, featureId: string): boolean => id.startsWith(`${featureId}/`);
  const numberOf = (id: string): number => features.findIndex(({ featureId }) => featureId === id) + 1;
  const describeOrder = (ids: string[]): string => (ids.length > 0 ? `; after ${ids.map(numberOf).join(", ")}` : "");
  const blocks = [
    [`${paint("bold", plainLine(title))}  ${paint("dim", plainLine(file))}`],
    ...features.map(({ featureId, title, description, priority, dependencies = [] }, index) => [
      `${paint("bold", `Sprint ${index + 1}: ${plainLine(title)}`)}${describeOrder(dependencies)}${priority === "must-have" ? "" : ` (${plainLine(priority)})`}`,
      ...description.split("\n").flatMap((line) => plainLine(unmarked(line)) || []),
      ...listed(criteria.filter(({ id }) => belongs(id, featureId))),
    ]),
    listed(criteria.filter(({ id }) => !features.some(({ featureId }) => belongs(id, featureId)))),
    answers.map(({ question, answer }) => plainLine(`${question} → ${answer}`)),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}
