import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { specOf } from "../documents.mjs";
import { findTests } from "./find-tests.mjs";
import { specproof } from "./open-checkouts.mjs";
import { git } from "./read-history.mjs";
import { serveCommit } from "./serve-commit.mjs";

const specId = "spec-20260102-change";
const criterion = "feat-1/AC1";

const deepChecks = /^(code_executed|mutants_killed|code_not_fitted|tests_can_fail)$/;

/** Judges the commit against its parent, with nothing declared and nothing cached. Deep proof is the last stage. */
export async function verify({ commit, plain, checkouts, files }) {
  const root = checkouts.open(commit, commit.id);
  const outcome = await specproof(root, ["verify", "--deep", "--base", commit.parent], files);
  const ratio = (seconds) => Number((seconds / plain.seconds).toFixed(1));
  const figures = {
    "x suite": ratio(outcome.secondsUntil("Testing the tests")),
    deep: ratio(outcome.seconds),
    proving: outcome.proving?.length,
    "deep concerns": outcome.checks?.filter(({ name, status }) => status === "WARN" && deepChecks.test(name)).length,
  };
  return { ...resultOf(outcome), figures, leftOut: outcome.deep?.leftOut };
}

/** Plays the commit's diff as a builder's tool calls. The work is known to be right, so a failure to land is ours. */
export async function replay({ commit, plain, checkouts, files }) {
  const root = checkouts.open(commit, commit.parent);
  writeSpec(root, commit, plain.refactor);
  const { touched, changed } = findTests(commit);
  const claim = {
    summary: commit.subject,
    proves: [{ criterion, tests: touched }],
    tests_changed: changed.map((test) => ({ test, reason: commit.subject })),
  };
  const builder = await serveCommit(commit.files, claim);
  const args = ["run", specId, "--builder", "tools", "--base-url", builder.url, "--model", "scripted"];
  const outcome = await specproof(root, args, files).finally(builder.close);
  const result = resultOf(outcome);
  const landed = landedOn(root, outcome, commit);
  // A commit that lands without one of its files has not landed.
  const missing = landed && commit.files.map((file) => file.path).filter((file) => !landed.files.includes(file));
  const faults = [...builder.refused, ...(missing?.length ? [`landed without ${missing.join(", ")}`] : [])];
  const cause = [...faults, result.cause, result.ok ? undefined : builder.verdicts.at(-1)].filter(Boolean).join("; ");
  const figures = { finishes: builder.verdicts.length + Number(result.ok) };
  return { ...result, ok: result.ok && landed !== undefined && faults.length === 0, cause, claim, figures };
}

/** Gives a model the request alone, and scores what lands with the commit's tests. */
export async function askModel({ commit, checkouts, files, options }) {
  const root = checkouts.open(commit, commit.parent);
  const request = (options.request ?? commit.message).trim();
  const flags = [...(options.quick ? ["--quick"] : []), ...(options.model ? ["--model", options.model] : [])];
  const args = ["build", "--yes", "--base-url", options.baseUrl, ...flags, "--", request];
  const outcome = await specproof(root, args, { ...files, echo: true });
  const usage = [...(outcome.planningUsage ?? []), ...(outcome.usage ?? [])];
  const sum = (field) => usage.reduce((total, used) => total + used[field], 0);
  const figures = {
    requests: sum("requests"),
    "tokens in": sum("promptTokens"),
    "tokens out": sum("completionTokens"),
  };
  const result = { ...resultOf(outcome), request, figures, ...(options.keep && { folder: root }) };
  const landed = landedOn(root, outcome, commit);
  if (landed === undefined) return { ...result, ok: false, cause: result.cause || "nothing landed" };

  writeFileSync(files.patch, git(root, "log", "--reverse", "--patch", `${commit.parent}..${landed.id}`));
  const { green, cause } = await checkouts.score(commit, root, landed.id, files.log);
  return {
    ...result,
    ok: result.ok && green,
    cause: [green ? undefined : `with the commit's tests, ${cause}`, result.cause].filter(Boolean).join("; "),
    figures: { ...figures, "its tests": green ? "pass" : "fail" },
    patch: files.patch,
  };
}

function resultOf({ ok, verdict, seconds, diagnostics, checks = [], tasks = [] }) {
  const objections = [...checks, ...tasks.flatMap((task) => task.checks ?? [])]
    .filter(({ status }) => status === (ok ? "WARN" : "FAIL"))
    .map(({ name, evidence }) => `${name}: ${evidence}`);
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const others = [...errors.map(({ code, message }) => `${code}: ${message}`), ...tasks.map(({ reason }) => reason)];
  const causes = objections.length > 0 || ok ? objections : others.filter(Boolean);
  return { ok, verdict: verdict ?? "ERROR", seconds, cause: [...new Set(causes)].join("; ") };
}

function landedOn(root, { branch }, { parent }) {
  const id = branch && git(root, "for-each-ref", "--format=%(objectname)", `refs/heads/${branch}`).trim();
  if (!id || id === parent) return undefined;
  return { id, files: git(root, "diff", "--no-renames", "--name-only", "-z", parent, id).split("\0") };
}

function writeSpec(root, { subject, message }, preservesBehaviour) {
  const promise = "When the change is made, then the code behaves as the feature's description says.";
  const spec = { ...specOf(specId, 1), title: subject, description: message };
  Object.assign(spec.features[0], { title: subject, description: message, acceptanceCriteria: [`AC1: ${promise}`] });
  const contract = {
    contractId: `sprint-${specId}-1`,
    specId,
    sprintNumber: 1,
    title: subject,
    description: message,
    status: "agreed",
    features: ["feat-1"],
    successCriteria: [
      { criterionId: criterion, description: promise, required: true, verificationMethod: "unit-test" },
    ],
    nonGoals: ["Any other change."],
    stopConditions: ["The criterion is proven."],
    definitionOfDone: "The criterion is proven and the gates pass.",
    preservesBehaviour,
  };
  for (const [file, document] of [
    [`.bober/specs/${specId}.json`, spec],
    [`.bober/contracts/${contract.contractId}.json`, contract],
  ]) {
    mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    writeFileSync(path.join(root, file), JSON.stringify(document, null, 2));
  }
}
