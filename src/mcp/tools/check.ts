import * as z from "zod";
import { check } from "../../actions/check.js";
import { defineTool } from "../define-tool.js";
import { lines, tellDiagnostics } from "../reply.js";

export const checkTool = defineTool({
  name: "check",
  description: "Validate PlanSpecs, bridge plans, missions and contracts. Runs no model and no test.",
  input: {
    paths: z.array(z.string()).optional().describe("Files or folders. Default: the project"),
    strict: z.boolean().optional().describe("Warnings are errors"),
  },
  readOnly: true,
  async perform({ paths, strict }, { place, flags }) {
    const { ok, files, diagnostics } = await check({ ...place, paths, strict: flags.strict || strict });
    const head = `${ok ? "OK" : "FAIL"}: ${files.filter((file) => file.ok).length} of ${files.length} files are valid`;
    return { text: lines(head, tellDiagnostics(diagnostics, 12)) };
  },
});
