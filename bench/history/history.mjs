// Tries specproof on the commits of other people's repositories. bench/README.md has the method.

import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Option, program } from "commander";
import { count, typedPath } from "../flags.mjs";
import { askModel, judge, replay } from "./modes.mjs";
import { openCheckouts } from "./open-checkouts.mjs";
import { git, listCommits, readCommit } from "./read-history.mjs";
import { printMedians, timeCommands, timings } from "./time-commands.mjs";

const modes = { list: undefined, judge, verify: timeCommands, replay, model: askModel };
const redInARow = 10;
const replayTarget = 0.9;
const ownResults = path.resolve(import.meta.dirname, "../../node_modules/.cache/bench-history/results.jsonl");

const options = program
  .name("npm run bench:history --")
  .argument("<repositories...>", "checkouts with their dependencies installed; they are only read")
  .addOption(
    new Option("--mode <mode>", "what to do with each commit (default: verify, or model with --base-url)").choices(
      Object.keys(modes),
    ),
  )
  .addOption(new Option("--time <commands...>", "which to time in verify mode (default: all)").choices(timings))
  .option("--commits <n>", "how many of each repository", count, 7)
  .option("--skip <n>", "pass over this many first, red ones included", count, 0)
  .option("--commit <revision>", "take this commit alone")
  .option("--test <command>", "the suite, as a contributor runs it (default: by the manifest)")
  .option("--base-url <url>", "the model's server")
  .option("--model <name>", "the model (default: the one that is loaded)")
  .option("--quick", "build with no mission")
  .option("--request <file>", "with --commit, the request (default: the commit's message)", typedPath)
  .option(
    "--results <file>",
    "JSONL to append to and resume from; logs and patches go beside it",
    typedPath,
    ownResults,
  )
  .option("--retry", "try the misses in the results again")
  .option("--keep", "keep the scratch folder, with a clone for each commit")
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const mode = options.mode ?? (options.baseUrl ? "model" : "verify");
if (mode === "model" && !options.baseUrl) program.error("--mode model needs --base-url");
if (mode !== "model" && (options.baseUrl || options.model || options.quick || options.request)) {
  program.error("--base-url, --model, --quick and --request belong to --mode model");
}
if (mode !== "verify" && options.time) program.error("--time belongs to --mode verify");
if (options.request && !options.commit) program.error("--request is for one commit: add --commit <revision>");
const request = options.request && orRefuse(`read ${options.request}`, () => readFileSync(options.request, "utf8"));
const time = timings.filter((name) => options.time?.includes(name) ?? true);
/** Results of another model, another way to build or other timings are not resumed. */
const trial =
  {
    model: `${options.quick ? "quick build" : "build"} by ${options.model ?? "a model"}`,
    verify: `time ${time.join(" ")}`,
  }[mode] ?? mode;
const histories = program.args.map(typedPath).map((given) => orRefuse(`use ${given}`, () => historyOf(given)));
const records = orRefuse(`resume from ${options.results}`, readRecords);

const scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "specproof-history-")));
const rows = [];
try {
  for (const history of histories) await tryHistory(history);
} finally {
  if (options.keep) console.error(`The scratch folder is ${scratch}`);
  else rmSync(scratch, { recursive: true, force: true });
}
printRows();

function orRefuse(what, read) {
  try {
    return read();
  } catch (thrown) {
    program.error(`cannot ${what}: ${String(thrown.stderr || thrown.message).trim()}`);
  }
}

function historyOf(given) {
  const repository = git(".", "-C", given, "rev-parse", "--show-toplevel").trim();
  const ids = options.commit
    ? [readCommit(repository, options.commit).id]
    : listCommits(repository).slice(options.skip);
  if (ids.length === 0) throw new Error("no commit that changes both code and tests is left to take");
  return { repository, ids };
}

function readRecords() {
  mkdirSync(path.dirname(options.results), { recursive: true });
  const lines = existsSync(options.results) ? readFileSync(options.results, "utf8").split("\n") : [];
  return lines.filter((line) => line.trim() !== "").map((line) => JSON.parse(line));
}

async function tryHistory({ repository, ids }) {
  const name = path.basename(repository);
  const checkouts = openCheckouts(repository, mkdtempSync(path.join(scratch, `${name}-`)), options);
  let [taken, red] = [0, 0];
  for (const id of ids) {
    if (taken === options.commits) break;
    const commit = readCommit(repository, id);
    const label = `${name} ${id.slice(0, 7)}`;
    const fileOf = (kind, suffix) =>
      path.join(path.dirname(options.results), `${label} ${kind}`.replace(/[^\w.]+/g, "-") + suffix);
    const recorded = (kind) =>
      records.filter((one) => one.repository === repository && one.commit === id && one.trial === kind);
    const record = (kind, result) => {
      records.push({ repository, commit: id, subject: commit.subject, trial: kind, ...result });
      appendFileSync(options.results, `${JSON.stringify(records.at(-1))}\n`);
    };

    async function runSuite(kind, run) {
      const suite = `${kind} ${options.test ?? ""}`.trim();
      if (recorded(suite).length === 0) {
        console.error(`${label}: running its suite in a plain checkout`);
        record(suite, await run(commit, fileOf("plain", ".log")));
      }
      return recorded(suite).at(-1);
    }

    let plain = mode === "judge" ? { green: true } : await runSuite("plain", checkouts.survey);
    if (plain.green && modes[mode] && !recorded(trial).some(({ ok }) => ok || !options.retry)) {
      console.error(`${label}: ${trial}: ${printable(commit.subject)}`);
      const files = { log: fileOf(trial, ".log"), patch: fileOf(trial, ".patch") };
      const result = await modes[mode]({ commit, plain, checkouts, files, options: { ...options, request, time } });
      record(trial, result);
      console.error(`${label}: ${result.ok ? "ok" : "MISS"}, ${result.verdict} after ${result.seconds} s`);
    }
    if (mode === "judge" && !recorded(trial).at(-1).ok) plain = await runSuite("suite", checkouts.runPlain);
    rows.push({ name, label, subject: commit.subject, plain, results: recorded(trial) });
    [taken, red] = plain.green ? [taken + 1, 0] : [taken, red + 1];
    if (red === redInARow) {
      console.error(`${name}: stopping after ${red} red commits in a row; --skip goes past them`);
      break;
    }
  }
  await checkouts.close();
}

function printRows() {
  const green = rows.filter(({ plain }) => plain.green);
  const table = green.map(({ label, subject, plain, results }) => {
    const { ok, verdict, seconds, figures } = results.at(-1) ?? {};
    const kind = mode === "judge" ? {} : { kind: plain.refactor ? "refactor" : "change" };
    const about = { subject: printable(subject).slice(0, 50), ...kind };
    return [label, { ...about, ...(verdict && { ok, verdict, seconds }), ...figures }];
  });
  console.table(Object.fromEntries(table));
  for (const { label, plain, results } of rows) {
    const last = results.at(-1);
    if (!plain.green) console.log(`red   ${label} is not counted: ${printable(plain.cause)}`);
    else if (last?.cause) console.log(`${last.ok ? "note" : "MISS"}  ${label}: ${printable(last.cause)}`);
  }
  if (green.length === 0) process.exitCode = 1;
  if (!modes[mode]) return;
  const [first, last] = [0, -1].map((at) => green.filter(({ results }) => results.at(at).ok).length);
  console.log(`${trial}: ${last} of ${green.length} ok${first === last ? "" : `, ${first} at the first try`}`);
  const latest = green.map(({ name, results }) => ({ name, ...results.at(-1) }));
  if (mode === "verify") printMedians(latest, time);
  if (mode === "judge") {
    const verdicts = [...new Set(latest.map(({ verdict }) => verdict))].sort();
    const countOf = (wanted) => latest.filter(({ verdict }) => verdict === wanted).length;
    console.log(verdicts.map((verdict) => `${countOf(verdict)} ${verdict}`).join(", "));
  }
  if (mode === "replay" && last < replayTarget * green.length) process.exitCode = 1;
}

/** Commit messages and test output are other people's text. */
function printable(text) {
  return text.replace(/[\p{Cc}\s]+/gu, " ").slice(0, 600);
}
