import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { specOf } from "../documents.mjs";
import { findTests } from "./find-tests.mjs";
import { specproof } from "./open-checkouts.mjs";
import { git } from "./read-history.mjs";
import { serveCommit } from "./serve-commit.mjs";

const specId = "spec-20260102-change";

/** Judges the commit against its parent, with nothing declared, and keeps every objection whole for a reader. */
export async function judge({ commit, checkouts, files }) {
  const root = checkouts.move(commit);
  const outcome = await specproof(root, ["verify", "--base", commit.parent], files);
  const objections = (outcome.checks ?? []).filter(({ status }) => status !== "PASS");
  if (outcome.verdict !== "PASS") writeFileSync(files.patch, git(root, "log", "-1", "--patch", commit.id));
  const { failures, diagnostics, proving } = outcome;
  return { ...resultOf(outcome), objections, failures, diagnostics, proving };
}

/** Plays the commit's diff as a builder's tool calls. The work is known to be right, so a failure to land is ours. */
export async function replay({ commit, plain, checkouts, files }) {
  const root = checkouts.open(commit, commit.parent);
  const { outcome, builder, claim } = await playSprint(root, { commit, plain, files });
  const result = resultOf(outcome);
  const landed = landedOn(root, outcome, commit);
  // A commit that lands without one of its files has not landed.
  const missing = landed && commit.files.map((file) => file.path).filter((file) => !landed.files.includes(file));
  const faults = [...builder.refused, ...(missing?.length ? [`landed without ${missing.join(", ")}`] : [])];
  const cause = [...faults, result.cause, result.ok ? undefined : builder.verdicts.at(-1)].filter(Boolean).join("; ");
  const figures = { finishes: builder.verdicts.length + Number(result.ok) };
  return { ...result, ok: result.ok && landed !== undefined && faults.length === 0, cause, claim, figures };
}

/** With `laterEdit`, a criterion that no test proves has the first `finish` sent back, and that edit follows. */
export async function playSprint(root, { commit, plain, files, laterEdit }) {
  writeSpec(root, commit, { preservesBehaviour: plain.refactor, withUntested: laterEdit !== undefined });
  const { touched, changed } = findTests(commit);
  const claim = {
    summary: commit.subject,
    proves: [{ criterion: "feat-1/AC1", tests: touched }],
    tests_changed: changed.map((test) => ({ test, reason: commit.subject })),
  };
  const builder = await serveCommit(commit.files, claim, laterEdit);
  const args = ["run", specId, "--builder", "tools", "--base-url", builder.url, "--model", "scripted"];
  return { outcome: await specproof(root, args, files).finally(builder.close), builder, claim };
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

export function resultOf({ ok, verdict, seconds, diagnostics, checks = [], tasks = [] }) {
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

function writeSpec(root, { subject, message }, { preservesBehaviour, withUntested }) {
  const promise = "When the change is made, then the code behaves as the feature's description says.";
  const spec = { ...specOf(specId, withUntested ? 2 : 1), title: subject, description: message };
  for (const [at, feature] of spec.features.entries()) {
    const priority = at === 0 ? "must-have" : "nice-to-have";
    Object.assign(feature, { title: subject, description: message, priority, acceptanceCriteria: [`AC1: ${promise}`] });
  }
  const contract = {
    contractId: `sprint-${specId}-1`,
    specId,
    sprintNumber: 1,
    title: subject,
    description: message,
    status: "agreed",
    features: spec.features.map(({ featureId }) => featureId),
    successCriteria: spec.features.map(({ featureId, priority }) => ({
      criterionId: `${featureId}/AC1`,
      description: promise,
      required: priority === "must-have",
      verificationMethod: "unit-test",
    })),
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
