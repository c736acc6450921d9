import * as z from "zod";
import { answer } from "../../actions/answer.js";
import { shellWord } from "../../actions/summarise-run.js";
import { plainLine } from "../../formats/plain-text.js";
import { defineTool } from "../define-tool.js";
import { lines, tellDiagnostics } from "../reply.js";

export const answerTool = defineTool({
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
