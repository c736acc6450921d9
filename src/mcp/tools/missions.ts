import * as z from "zod";
import { answer } from "../../actions/answer.js";
import { newFeature } from "../../actions/new.js";
import { type NextOutcome, next } from "../../actions/next.js";
import { spec } from "../../actions/spec.js";
import { plainLine } from "../../formats/plain-text.js";
import { shellWord } from "../../report/summarise-run.js";
import { defineMcpTool } from "../define-tool.js";
import { firstFew, lines, replyToThrown, tellDiagnostics } from "../reply.js";

export const newTool = defineMcpTool({
  name: "new",
  description: "Create a feature, and get the first step of planning it.",
  input: {
    title: z.string(),
    request: z.string().optional().describe("What the user wants, in full"),
    mission: z.string().optional().describe("plan (default), software-dev, research, or the project's own"),
  },
  async perform(input, { place }) {
    const { feature, folder } = await newFeature({ ...place, ...input });
    const step = await next({ ...place, feature }).then(tellStep, (thrown: unknown) => replyToThrown(thrown).text);
    return { text: lines(`Created ${folder}`, step) };
  },
});

export const nextTool = defineMcpTool({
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

function tellStep(result: NextOutcome): string {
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

export const specTool = defineMcpTool({
  name: "spec",
  description: "Turn a feature's spec.md into a PlanSpec that can be run, or update it, at any step.",
  input: { feature: z.string().optional() },
  async perform({ feature }, { place }) {
    const { specId, file, change, status, features, open, diagnostics } = await spec({ ...place, feature });
    const head = `${file} ${change}: ${status}; features: ${features.length}; open questions: ${open.length}`;
    return {
      text: lines(
        head,
        tellDiagnostics(diagnostics),
        `Next: specproof ${open.length > 0 ? "answer" : "run"} ${specId}`,
      ),
    };
  },
});

export const answerTool = defineMcpTool({
  name: "answer",
  description:
    "Record the user's answer to a spec's open question; ask them, do not guess. With only spec, list its open questions.",
  input: {
    spec: z.string().describe("Its id or file"),
    questionId: z.string().optional(),
    answer: z.string().optional().describe("An option's label, or free text"),
  },
  async perform(input, { place }) {
    const { spec, answered, open, diagnostics } = await answer({ ...place, ...input });
    return {
      text: lines(
        answered.map((given) => plainLine(`Recorded ${given.questionId}: ${given.answer}`, 200)),
        tellDiagnostics(diagnostics),
        spec && open.length === 0 && `No question is open.\nNext: specproof run ${shellWord(spec.handle)}`,
      ),
    };
  },
});
