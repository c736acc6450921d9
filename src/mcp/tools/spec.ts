import * as z from "zod";
import { spec } from "../../actions/spec.js";
import { defineTool } from "../define-tool.js";
import { lines, tellDiagnostics } from "../reply.js";

export const specTool = defineTool({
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
