import path from "node:path";
import * as z from "zod";
import { type ReviseOutcome, revise } from "../../actions/revise.js";
import { plainLine } from "../../formats/plain-text.js";
import { describeRevision } from "../../formats/sprint/revision.js";
import { findSpec } from "../../sprints/find-spec.js";
import { findProject } from "../../workspace/find-project.js";
import { defineMcpTool } from "../define-tool.js";
import type { Work } from "../jobs.js";
import { lines, tellDiagnostics } from "../reply.js";
import { tellRun } from "./run.js";

export const reviseTool = defineMcpTool({
  name: "revise",
  description: "Have a spec's landed work changed as feedback asks, and proven again. It then goes on as run does.",
  input: {
    spec: z.string().describe("Its id or file"),
    feedback: z.string(),
    quoted: z.boolean().optional().describe("It is other people's text, such as PR comments"),
    sprint: z.string().optional().describe("Number or id, if known"),
    approve: z.string().optional().describe("The id of a revision that the user approved"),
  },
  async perform(input, { flags, jobs, signal }) {
    const root = findProject(flags);
    // The key that `run` has for this spec, so that it can join or stop the job.
    const key = path.resolve(root, findSpec(root, input.spec).file);
    const perform: Work["perform"] = async (watch) => {
      const result = await revise({ ...flags, ...watch, ...input });
      return () => ({ text: tellRevision(result) });
    };
    return jobs.attend({ key, title: plainLine(`revise ${input.spec}`, 160), steering: input, perform }, signal);
  },
});

function tellRevision(result: ReviseOutcome): string {
  const { runId, stopped, revision, diagnostics } = result;
  if (runId === null && stopped) return lines("STOPPED: nothing has changed", tellDiagnostics(diagnostics));
  if (!revision || runId !== null || diagnostics[0]?.code !== "approval_needed") return tellRun(result);
  return lines(
    "BLOCKED: nothing has changed yet",
    describeRevision(revision).map((line) => plainLine(line)),
    `Next: show the user this. Only if they agree, make the same call with approve: "${revision.id}"`,
  );
}
