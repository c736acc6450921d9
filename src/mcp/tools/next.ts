import * as z from "zod";
import { type NextOutcome, next } from "../../actions/next.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineTool } from "../define-tool.js";
import { firstFew, lines, tellDiagnostics } from "../reply.js";

export const nextTool = defineTool({
  name: "next",
  description:
    "Get a feature's open step and its instructions. With result success, check the step's files and advance.",
  input: {
    feature: z.string().optional().describe("Folder name, slug or number. Default: the only feature"),
    result: z.enum(["success", "failed", "blocked"]).optional().describe("How the open step went"),
    answer: z.string().optional().describe("Input that the step asked for"),
  },
  perform: async (input, { place, signal }) => ({ text: tellStep(await next({ ...place, ...input, signal })) }),
});

export function tellStep(result: NextOutcome): string {
  const { kind, feature, mission, step_id, progress, guard_failures, specId } = result;
  const diagnostics = tellDiagnostics(result.diagnostics);
  if (kind === "terminal") {
    return lines(
      `${feature} has finished the ${mission} mission.`,
      diagnostics,
      specId && `Next: specproof status ${specId}`,
    );
  }
  const heading = `${feature}: ${step_id}, step ${progress.done + 1} of ${progress.total}`;
  if (kind === "decision_required") {
    return lines(heading, diagnostics, `Next: ask the user for ${result.input_key}, and call next with that answer`);
  }
  const failures = firstFew(guard_failures, 10, (failure) => `- ${plainLine(failure, 300)}`);
  return lines(
    heading,
    diagnostics,
    kind === "blocked" && "This step was reported failed or blocked. A success clears that.",
    failures.length > 0 ? ["Not done yet:", ...failures] : `\n${result.prompt}\n`,
    `When it is done, call next with feature "${feature}" and result "success".`,
  );
}
