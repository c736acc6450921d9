import * as z from "zod";
import { check } from "../../actions/check.js";
import { drift } from "../../actions/drift.js";
import { type VerifyOutcome, verify } from "../../actions/verify.js";
import { plainLine } from "../../formats/plain-text.js";
import { readLastVerdict } from "../../journal/last-verdict.js";
import { verdictStatus } from "../../report/freshness.js";
import { findProject } from "../../workspace/find-project.js";
import { defineMcpTool } from "../define-tool.js";
import type { Work } from "../jobs.js";
import { lines, tellDiagnostics } from "../reply.js";
import { tellJudgement } from "../tell-judgement.js";

export const verifyTool = defineMcpTool({
  name: "verify",
  description:
    "Judge the working tree's change by its diff and real test runs, with no model. Call it before you say done. A long one goes on in the background: see status.",
  input: {
    spec: z.string().optional().describe("Id, file or folder of a spec to prove"),
    contract: z.string().optional().describe("A builder.json whose claims to check"),
  },
  async perform({ spec, contract }, { place, flags, jobs, signal }) {
    const { base, strict, deep, sandbox, allowNet, allowRead, allowTestChanges, allowGateChanges } = flags;
    const rules = { base, strict, deep, sandbox, allowNet, allowRead, allowTestChanges, allowGateChanges };
    const root = findProject(place);
    const perform: Work["perform"] = async (watch) => {
      const result = await verify({ ...place, ...rules, ...watch, spec, contract });
      const { record } = readLastVerdict(root);
      return async () => {
        const stale = record && (await verdictStatus(root, { ...record, tree: result.tree })).stale;
        return { text: stale ? staleNotice : tellVerdict(result) };
      };
    };
    return jobs.attend({ key: JSON.stringify([spec, contract]), title: "verify", perform }, signal);
  },
});

const staleNotice =
  "STALE: files have changed since this verify began, so it has no verdict for them.\nNext: call verify again";

function tellVerdict(result: VerifyOutcome): string {
  const { verdict, ok, base, diagnostics } = result;
  const advice = {
    PASS: undefined,
    DONE_WITH_CONCERNS: ok
      ? "settle the concerns, or tell the user of them"
      : "settle the concerns; the user's --strict refuses them",
    FAIL: "mend what failed, without weakening a test, then call verify again",
    BLOCKED: "ask the user",
  }[verdict];
  return lines(
    `${verdict} against ${base.id.slice(0, 7)} (${base.chosen})`,
    tellJudgement(result),
    tellDiagnostics(diagnostics, 4),
    advice && `Next: ${advice}`,
  );
}

export const driftTool = defineMcpTool({
  name: "drift",
  description: "Run the tests of criteria that were once proven, and name those that no longer hold.",
  input: { spec: z.string().optional() },
  async perform({ spec }, { place, flags, jobs, signal }) {
    const perform: Work["perform"] = async (watch) => {
      const { sandbox, allowNet, allowRead } = flags;
      const { criteria, diagnostics } = await drift({ ...place, ...watch, sandbox, allowNet, allowRead, spec });
      const drifted = criteria.filter(({ state }) => state !== "kept");
      const told = drifted
        .slice(0, 12)
        .map((one) => plainLine(`${one.state} ${one.spec} ${one.source ?? one.id}: ${one.evidence}`, 300));
      return () => ({
        text: lines(
          `${criteria.length - drifted.length} of ${criteria.length} kept`,
          ...told,
          tellDiagnostics(diagnostics, 4),
        ),
      });
    };
    return jobs.attend({ key: JSON.stringify(["drift", spec, null]), title: "drift", perform }, signal);
  },
});

export const checkTool = defineMcpTool({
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
