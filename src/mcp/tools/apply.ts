import * as z from "zod";
import { apply } from "../../actions/apply.js";
import { defineTool } from "../define-tool.js";
import { lines, tellDiagnostics } from "../reply.js";

export const applyTool = defineTool({
  name: "apply",
  description: "Merge a spec's proven commits into the current branch. On a conflict, nothing changes.",
  input: { run: z.string().optional().describe("A spec's or run's id. Default: the latest") },
  async perform({ run }, { place }) {
    const { ok, branch, commits, diagnostics } = await apply({ ...place, run });
    const done =
      commits === 0
        ? `${branch} is already applied.`
        : `Applied ${commits} ${commits === 1 ? "commit" : "commits"} from ${branch}.`;
    return { text: lines(ok && done, tellDiagnostics(diagnostics)), isError: !ok };
  },
});
