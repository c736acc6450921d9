// Has specproof and three rivals solve the same problems with the same model. bench/README.md has the method.

import { execFileSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Option, program } from "commander";
import { findServer } from "../find-server.mjs";
import { count, typedPath } from "../flags.mjs";
import { meterServer } from "../meter-server.mjs";
import { contestants } from "./contestants.mjs";
import { openBench } from "./open-bench.mjs";
import { printScores } from "./print-scores.mjs";
import { readProblems, whyUnfit } from "./read-problems.mjs";

const names = Object.keys(contestants);
const ownVenv = path.resolve(import.meta.dirname, "../../node_modules/.cache/bench-solve");

const options = program
  .name("npm run bench:solve --")
  .argument("<problems.jsonl>", "problems in HumanEval's format", typedPath)
  .option("--base-url <url>", "the model server (default: the one that specproof finds)")
  .option("--model <name>", "the model (default: the one that is loaded)")
  .option("--sample <n>", "take only this many problems", count)
  .option("--skip <n>", "pass over this many first, to keep samples apart", count, 0)
  .addOption(new Option("--only <contestants...>", "run only these").choices(names).default(names))
  .option("--attempts <n>", "specproof's, by default a plan's; aider always has 4", count, 3)
  .option("--jobs <n>", "problems at once, for a server with several slots", count, 1)
  .option("--results <file>", "JSONL to append to and resume from", typedPath)
  .option("--venv <folder>", "where aider and pytest are, or are installed", typedPath, ownVenv)
  .option("--keep <folder>", "keep each contestant's work there", typedPath)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

if (options.jobs * options.attempts === 0) program.error("--jobs and --attempts must be at least 1");

const all = problemsIn(program.processedArgs[0]);
const chosen = all.slice(options.skip).slice(0, options.sample);
if (chosen.length === 0) program.error(`--skip and --sample leave none of the ${all.length} problems`);
const { server, faults } = await findServer(options);
if (!server) program.error([...faults, "Start a model server, or name one with --base-url."].join("\n"));
const scratch = options.keep ?? mkdtempSync(path.join(tmpdir(), "specproof-solve-"));
mkdirSync(scratch, { recursive: true });
const records = readRecords();
const scoresOf = (name, { task_id }) => records.filter((one) => one.contestant === name && one.problem === task_id);
try {
  const bench = openBench({ venv: options.venv, scratch });
  const fit = [];
  await inTurn(chosen, async (problem) => {
    const isKnown = names.some((name) => scoresOf(name, problem).length > 0);
    const reason = isKnown ? undefined : await whyUnfit(problem, bench);
    if (reason) return console.error(`${problem.task_id} is left out: ${reason}`);
    fit.push(problem);
    // Contestants take turns on each problem, so that they share the machine's moods.
    for (const name of options.only)
      if (name !== "repeated" && scoresOf(name, problem).length === 0) await compete(name, problem, bench);
  });
  if (fit.length === 0) throw new Error("no problem is left to solve");
  const problems = chosen.filter((problem) => fit.includes(problem));
  if (options.only.includes("repeated")) await repeatBare(problems, bench);
  console.log(`${problems.length} of ${all.length} problems, ${server.model}`);
  if (!printScores(problems.flatMap((problem) => names.flatMap((name) => scoresOf(name, problem)))))
    process.exitCode = 1;
} finally {
  if (!options.keep) rmSync(scratch, { recursive: true, force: true });
}

function readRecords() {
  const text = options.results && existsSync(options.results) ? readFileSync(options.results, "utf8") : "";
  const stored = text.split("\n").flatMap((line) => (line.trim() ? JSON.parse(line) : []));
  return stored.filter(({ model }) => model === server.model);
}

/** Does the work on each item in order, `--jobs` at a time. */
function inTurn(items, work) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  return Promise.all(Array.from({ length: options.jobs }, worker));
}

/** Goes round the problems whose visible tests still fail, until the bare requests have cost as much as specproof. */
async function repeatBare(problems, bench) {
  if (problems.some((problem) => ["bare", "specproof"].some((name) => scoresOf(name, problem).length === 0)))
    program.error("repeated needs the scores of bare and specproof: add them to --only, or give their --results");
  const triesOf = (problem) => [...scoresOf("bare", problem), ...scoresOf("repeated", problem)];
  const tokensOf = (scores) => scores.reduce((sum, { prompt, reply }) => sum + prompt + reply, 0);
  const budget = tokensOf(problems.flatMap((problem) => scoresOf("specproof", problem)));
  const asking = new Set();
  function* turns() {
    while (tokensOf(problems.flatMap(triesOf)) < budget) {
      const open = problems.filter((one) => !asking.has(one) && !triesOf(one).some(({ visible }) => visible));
      const [next] = open.sort((one, other) => triesOf(one).length - triesOf(other).length);
      if (!next) return;
      asking.add(next);
      yield next;
    }
  }
  const worker = async () => {
    for (const problem of turns()) await compete("repeated", problem, bench).finally(() => asking.delete(problem));
  };
  await Promise.all(Array.from({ length: options.jobs }, worker));
}

function problemsIn(file) {
  try {
    return readProblems(file);
  } catch (thrown) {
    program.error(`cannot use ${file}: ${thrown.code === "ENOENT" ? "it does not exist" : thrown.message}`);
  }
}

async function compete(name, problem, bench) {
  const folder = bench.folderWith(`${name}-${problem.task_id}`, `${problem.prompt.trim()}\n`, problem.visible);
  const meter = await meterServer(server.address);
  const started = performance.now();
  const setting = { problem, folder, url: meter.url, model: server.model, bench, attempts: options.attempts };
  const { first, ...claims } = await contestants[name](setting).finally(meter.close);
  const seconds = Math.round((performance.now() - started) / 1000);
  const { requests, prompt, completion: reply, uncounted } = meter.used;
  if (requests === 0) throw new Error(`${name} got no answer from the server, so it cannot be scored`);
  if (uncounted > 0) console.error(`${uncounted} of ${name}'s requests ended with no count of their tokens`);
  const last = readFileSync(path.join(folder, "solution.py"), "utf8");
  const scored = await score(last, problem, bench);
  const atFirst = first === undefined ? undefined : first === last ? scored : await score(first, problem, bench);
  const record = {
    ...{ model: server.model, problem: problem.task_id, contestant: name },
    ...{ ...scored, solvedAtFirst: atFirst?.solved, ...claims, requests, prompt, reply, seconds },
  };
  records.push(record);
  console.error(JSON.stringify(record));
  if (options.results) appendFileSync(options.results, `${JSON.stringify(record)}\n`);
}

async function score(input, problem, bench) {
  const answer = execFileSync("python3", [path.join(import.meta.dirname, "drop_trials.py")], { input });
  const visible = await bench.passes(answer, problem.visible);
  return { visible, solved: visible && (await bench.passes(answer, problem.hidden)) };
}
