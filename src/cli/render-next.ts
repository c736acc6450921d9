import type { NextOutcome } from "../actions/next.js";
import { plainLine, plainText } from "../formats/plain-text.js";
import { shellWord } from "../report/summarise-run.js";
import { paint } from "./terminal.js";

export function renderNext(result: NextOutcome): string {
  const { kind, feature, mission, step_id, progress, guard_failures, specId } = result;
  const command = (lead: string, words: string): string => `${lead}: ${paint("cyan", plainLine(`specproof ${words}`))}`;
  if (kind === "terminal") {
    const over = plainLine(`${feature} has finished the ${mission} mission.`);
    return specId
      ? `${over} Its spec is ${plainLine(specId)}.\n\n${command("Next", `status ${shellWord(specId)}`)}`
      : over;
  }
  const heading = paint("bold", plainLine(`${feature}: ${step_id}, step ${progress.done + 1} of ${progress.total}`));
  const again = `next --feature ${shellWord(feature)}`;
  if (kind === "decision_required") {
    const need = `This step needs an answer first: ${plainLine(result.input_key ?? "")}`;
    return [heading, need, command("Next", `${again} --answer "…"`)].join("\n\n");
  }
  const failures = guard_failures.map((failure) => `  ${paint("red", "✗")} ${plainLine(failure)}`);
  return [
    heading,
    kind === "blocked" && paint("yellow", "This step was reported failed or blocked. A success clears that."),
    failures.length > 0 ? `Not done yet:\n${failures.join("\n")}` : plainText(result.prompt ?? ""),
    command("When it is done", `${again} --result success`),
  ]
    .filter(Boolean)
    .join("\n\n");
}
