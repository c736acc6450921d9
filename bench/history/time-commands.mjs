import { readFileSync } from "node:fs";
import path from "node:path";
import { diffArrays } from "diff";
import { suiteFile } from "./find-tests.mjs";
import { playSprint, resultOf } from "./modes.mjs";
import { forgetResults, specproof } from "./open-checkouts.mjs";

export const timings = ["verify", "deep", "finish"];
const slowSuiteSeconds = 10;
const round = (value) => Number(value.toFixed(2));

/** Times each chosen command against the bare suite. The sprint goes first, since its first `finish` warms the caches. */
export async function timeCommands({ commit, plain, checkouts, files, options: { time } }) {
  const suite = await checkouts.runPlain(commit, files.log);
  if (!suite.green) return { ok: false, verdict: "ERROR", seconds: suite.seconds, cause: suite.cause };
  const verify = (root, flags) => specproof(root, ["verify", ...flags, "--base", commit.parent], files);
  const figures = { suite: suite.seconds };
  const timed = {};
  if (time.includes("finish")) {
    timed.finish = await finishTwice(checkouts.open(commit, commit.parent), { commit, plain, files });
    if (timed.finish.ok) figures["first finish"] = round(timed.finish.first / suite.seconds);
  }
  const root = checkouts.open(commit, commit.id);
  if (timed.finish?.first === undefined) await verify(root, []);
  for (const name of time.filter((one) => one !== "finish")) {
    if (!forgetResults(root)) throw new Error("specproof's cache is not where it was, so its results would be timed");
    const outcome = await verify(root, name === "deep" ? ["--deep"] : []);
    timed[name] = { ...resultOf(outcome), deep: outcome.deep };
  }
  for (const name of time) if (timed[name].ok) figures[name] = round(timed[name].seconds / suite.seconds);
  const mutants = timed.deep?.deep;
  if (mutants) figures.mutants = mutants.killed + mutants.survivors.length;
  const results = time.map((name) => timed[name]);
  const { ok, verdict, seconds, cause } = results.find((result) => !result.ok) ?? results[0];
  return { ok, verdict, seconds, cause, figures, timed };
}

async function finishTwice(root, { commit, plain, files }) {
  const miss = (cause) => ({ ok: false, verdict: "ERROR", seconds: 0, cause });
  const tests = commit.files.find((file) => file.after && suiteFile.test(file.path));
  if (!tests) return miss("the commit changes no test file that could be edited again");
  const laterEdit = { path: tests.path, before: tests.after, after: Buffer.from(withTestEdited(tests)) };
  forgetResults(root);
  const { outcome, builder } = await playSprint(root, { commit, plain, files, laterEdit });
  if (!outcome.ok) return resultOf(outcome);
  const [first, second] = listFinishes(root, outcome.runId);
  if (builder.refused.length > 0) return miss(builder.refused.join("; "));
  if (second === undefined || first.verdict === "FAIL") return miss("the first finish was not sent back as weak");
  return { ...resultOf(outcome), seconds: second.seconds, first: first.seconds };
}

/** A comment above the last assertion that the commit adds, or else at the top: what is known of that test no longer counts. */
function withTestEdited({ path: file, before = "", after }) {
  const parts = diffArrays(String(before).split("\n"), String(after).split("\n")).filter(({ removed }) => !removed);
  const lines = parts.flatMap(({ value }) => value);
  const added = parts.flatMap(({ value, added }) => value.map((line) => (added ? line : "")));
  const at = added.findLastIndex((line) => /^\s+((self\.)?assert|expect\b|require\.|t\.\w+\()/.test(line));
  const indentation = /^\s*/.exec(lines[at] ?? "")[0];
  return lines.toSpliced(Math.max(at, 0), 0, `${indentation}${file.endsWith(".py") ? "#" : "//"} Edited.`).join("\n");
}

function listFinishes(root, runId) {
  const journal = readFileSync(path.join(root, ".rstack/runs", runId, "journal.jsonl"), "utf8");
  const events = journal
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return events.flatMap((claimed, index) => {
    // A sprint claims once more as it lands, and that is not judged.
    const judged = claimed.type === "work_claimed" && events.slice(index).find(({ type }) => type === "task_judged");
    if (!judged) return [];
    const { at, judgement } = judged;
    return { verdict: judgement.verdict, seconds: (Date.parse(at) - Date.parse(claimed.at)) / 1000 };
  });
}

/** Each repository has one vote in the last row, however many of its commits were timed. */
export function printMedians(results, time) {
  const mediansOf = (rows) =>
    Object.fromEntries(
      ["suite", ...time].map((figure) => [figure, middleOf(rows.flatMap((row) => row?.[figure] ?? []))]),
    );
  const table = {};
  for (const repository of new Set(results.map(({ name }) => name)))
    table[repository] = mediansOf(results.filter(({ name }) => name === repository).map(({ figures }) => figures));
  const slow = Object.values(table).filter(({ suite }) => suite >= slowSuiteSeconds);
  if (slow.length > 0) table[`the ${slow.length} of ${slowSuiteSeconds} s or more`] = mediansOf(slow);
  console.log("Medians: the suite in seconds, and the others in runs of it");
  console.table(table);
}

/** Between the two middle values, since a repository may have only two. */
function middleOf(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted.length > 0 ? round((sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2) : undefined;
}
