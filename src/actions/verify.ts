import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import { loadPermissions } from "../config/load-settings.js";
import type { PermissionFlags } from "../config/settings.js";
import { noteUnconfined } from "../environment/consent.js";
import { claimsOf } from "../formats/builder/claims-of.js";
import { error, Refusal, warning } from "../formats/diagnostic.js";
import { formatOfContent } from "../formats/format-of-content.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept } from "../formats/reading.js";
import { validationDocument } from "../formats/validation/validation-document.js";
import { writeLastVerdict } from "../journal/last-verdict.js";
import type { Judgement } from "../proof/judgement.js";
import { nameIgnoredFiles } from "../proof/name-ignored-files.js";
import { readDeclarations } from "../proof/old-tests/read-declarations.js";
import { verifyChange } from "../proof/verify-change.js";
import { caveatOf } from "../report/view-verdict.js";
import { withRunners } from "../runners/index.js";
import { recordVerified } from "../sprints/proof-records.js";
import { readCriteria } from "../sprints/read-criteria.js";
import { findProject } from "../workspace/find-project.js";
import { withFileLock } from "../workspace/lock.js";
import { pathInside, relativePath } from "../workspace/project-path.js";
import { readText } from "../workspace/read-text.js";
import { type Base, resolveBase } from "../workspace/resolve-base.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { taskOfContract } from "../workspace/surroundings-of.js";
import { writeJson } from "../workspace/write-atomically.js";
import type { OwnProof } from "./outcome.js";
import { type ActionOptions, exitCodeOf, type Outcome, outcome } from "./outcome.js";

export interface VerifyOptions extends ActionOptions, OwnProof, PermissionFlags {
  /** The path of a builder.json, whose claims are checked too. */
  contract?: string;
  /** A branch means where HEAD left it; a commit or a tree is taken as it is. The default is the default branch. */
  base?: string;
  /** The path or id of a spec whose criteria the change must prove. */
  spec?: string;
  /** Keep the spec's proven and held criteria in .bober/proofs, for `drift`. */
  record?: boolean;
  /** A .md or .html file, for the page that a reviewer reads. */
  report?: string;
  /** Concerns fail the change. */
  strict?: boolean;
  allowTestChanges?: boolean;
  allowGateChanges?: boolean;
  /** Also test the tests: executed lines, mutants, fitted code. */
  deep?: boolean;
  /** Ends the gates. The call then rejects with the signal's reason, and records nothing. */
  signal?: AbortSignal;
  onNotice?(message: string): void;
  /** Called as each stage of the proof begins. Without it, stages are notices. */
  onStage?(stage: string): void;
  /** Called as each gate starts. */
  onGate?(command: string): void;
}

export interface VerifyOutcome extends Outcome, Judgement {
  base: Base;
  tree: string;
  /** The validation.json that was written beside the contract. */
  validation?: string;
  /** The file that `record` wrote. */
  recorded?: string;
  /** Where the report was written. */
  report?: string;
}

/** Judges the working tree against a base, by the diff and by running the project's gates in copies. */
export function verify(options: VerifyOptions = {}): Promise<VerifyOutcome> {
  return withRunners(options.ownRunners, () => judgeCheckout(options));
}

async function judgeCheckout(options: VerifyOptions): Promise<VerifyOutcome> {
  const { cwd = process.cwd(), allowTestChanges, allowGateChanges, signal, onNotice } = options;
  const root = findProject(options);
  const locate = (given: string) => {
    const here = path.resolve(realpathSync(cwd), given);
    return relativePath(root, existsSync(here) ? here : given);
  };
  if (options.record && options.spec === undefined)
    throw new Refusal(error("bad_usage", "--record keeps a spec's criteria", { fix: "name one with --spec" }));
  const { permissions, diagnostics } = loadPermissions(root, options);
  const contract = options.contract === undefined ? undefined : openContract(root, locate(options.contract));
  const base = await resolveBase(root, options.base);
  const spec = options.spec === undefined ? undefined : locate(options.spec);
  const writeReport =
    options.report === undefined
      ? undefined
      : (await import("./report.js")).prepareVerifyReport(root, options.report, cwd);
  // The last report is no part of the change.
  const earlierReport =
    options.report === undefined ? undefined : pathInside(root, path.resolve(realpathSync(cwd), options.report));
  const ignored = [contract?.file, contract?.validation, earlierReport].filter((file) => file !== undefined);
  const [tree, testsChanged, promised] = await Promise.all([
    snapshotTree(root, { base: base.id, ignore: ignored }),
    readDeclarations(root, base.id),
    spec === undefined ? undefined : readCriteria(root, base.id, spec),
  ]);

  const judgement = await verifyChange({
    ...{ root, base: base.id, tree, contract, testsChanged, allowTestChanges, allowGateChanges, ...promised },
    ...{
      ...permissions,
      deep: options.deep,
      signal,
      onNotice,
    },
    ...{ onStage: options.onStage ?? onNotice, onGate: options.onGate, ownChecks: options.ownChecks },
  });
  signal?.throwIfAborted();

  const { verdict, checks } = judgement;
  // Together, so that both files tell of the same verdict.
  withFileLock(root, () => {
    if (contract) {
      const taskId = contract.taskId ?? claimsOf(contract.document).taskId ?? "unknown";
      writeJson(path.resolve(root, contract.validation), validationDocument({ ...judgement, taskId }));
    }
    const at = new Date().toISOString();
    const asked = { baseGiven: options.base, contract: contract?.file, spec };
    writeLastVerdict(root, {
      verdict,
      at,
      base: base.id,
      tree,
      ignored,
      checks,
      caveat: caveatOf(judgement),
      ...asked,
    });
  });
  const recorded =
    options.record && promised?.home ? await recordVerified(root, tree, promised.home, judgement.criteria) : undefined;
  if (options.record && !recorded)
    diagnostics.push(warning("nothing_recorded", "no test proves or holds a criterion, so nothing was recorded"));
  diagnostics.push(
    ...(promised?.doubts ?? []),
    ...(await noteUnconfined(permissions)),
    ...(await nameIgnoredFiles(root, base.id, judgement.failures)),
  );
  diagnostics.push(...(judgement.unexamined ?? []).map((message) => warning("not_examined", message)));
  const report = await writeReport?.({ ...judgement, base, tree }, promised?.home?.specId ?? path.basename(root));
  const result = outcome(exitCodeOf(verdict, options.strict), diagnostics);
  return { ...result, ...judgement, base, tree, validation: contract?.validation, recorded, report };
}

function openContract(root: string, file: string) {
  const document = accept(parseJson(readText(root, file), file));
  const name = path.posix.basename(file);
  const format = name === "builder.json" ? "builder" : formatOfContent(document, 1)?.name;
  if (format !== "builder" || name === "validation.json") {
    const fix = format === "spec" ? "give a spec with --spec" : "name a builder.json, or no file at all";
    throw new Refusal(error("not_a_contract", "this is not a builder contract", { file, fix }));
  }
  const validation = path.posix.join(path.posix.dirname(file), "validation.json");
  return { file, validation, document, ...taskOfContract(root, file) };
}
