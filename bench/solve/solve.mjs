// Has one bare request, aider and specproof solve the same problems with the same model. docs/performance.md has the method.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { Option, program } from "commander";
import { findServer } from "../find-server.mjs";
import { meterServer } from "../meter-server.mjs";
import { contestants } from "./contestants.mjs";
import { openBench } from "./open-bench.mjs";
import { readProblems, whyUnfit } from "./read-problems.mjs";

const names = Object.keys(contestants);
const count = (text) => (/^\d+$/.test(text) ? Number(text) : program.error(`${text} is not a whole number`));
/** npm runs a script in the package's folder, not in the one where it was typed. */
const typedPath = (text) => path.resolve(process.env.INIT_CWD ?? "", text);
const ownVenv = path.resolve(import.meta.dirname, "../../node_modules/.cache/bench-solve");

const options = program
  .name("npm run bench:solve --")
  .argument("<problems.jsonl>", "problems in HumanEval's format", typedPath)
  .option("--base-url <url>", "the model server (default: the one that specproof finds)")
  .option("--model <name>", "the model (default: the one that is loaded)")
  .option("--sample <n>", "take only this many problems", count)
  .option("--skip <n>", "pass over this many first, to keep samples apart", count, 0)
  .addOption(new Option("--only <contestants...>", "run only these").choices(names).default(names))
  .option("--venv <folder>", "where aider and pytest are, or are installed", typedPath, ownVenv)
  .option("--keep <folder>", "keep each contestant's work there", typedPath)
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts();

const all = problemsIn(program.processedArgs[0]);
const chosen = all.slice(options.skip).slice(0, options.sample);
if (chosen.length === 0) program.error(`--skip and --sample leave none of the ${all.length} problems`);
const { server, faults } = await findServer(options);
if (!server) program.error([...faults, "Start a model server, or name one with --base-url."].join("\n"));
const scratch = options.keep ?? mkdtempSync(path.join(tmpdir(), "specproof-solve-"));
mkdirSync(scratch, { recursive: true });
try {
  const bench = openBench({ venv: options.venv, scratch });
  const results = {};
  let tried = 0;
  // Contestants take turns on each problem, so that they share the machine's moods.
  for (const problem of chosen) {
    const reason = await whyUnfit(problem, bench);
    if (reason) {
      console.error(`${problem.task_id} is left out: ${reason}`);
      continue;
    }
    tried += 1;
    for (const name of options.only) {
      const score = await compete(name, problem, bench);
      console.error(problem.task_id, name, JSON.stringify(score));
      results[name] ??= {};
      for (const [figure, value] of Object.entries(score)) results[name][figure] = (results[name][figure] ?? 0) + value;
    }
  }
  if (tried === 0) throw new Error("no problem is left to solve");
  console.log(`${tried} of ${all.length} problems, ${server.model}`);
  console.table(results);
  holdToTargets(results);
} finally {
  if (!options.keep) rmSync(scratch, { recursive: true, force: true });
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
  const claimed = await contestants[name]({ problem, folder, url: meter.url, model: server.model, bench }).finally(
    meter.close,
  );
  const seconds = Math.round((performance.now() - started) / 1000);
  const input = readFileSync(path.join(folder, "solution.py"));
  const answer = execFileSync("python3", [path.join(import.meta.dirname, "drop_trials.py")], { input });
  const solved = await bench.passes(answer, problem.hidden);
  const { requests, prompt, completion, uncounted } = meter.used;
  if (uncounted > 0) console.error(`${uncounted} of ${name}'s requests ended with no count of their tokens`);
  return {
    solved: Number(solved),
    "claimed but wrong": Number(claimed && !solved),
    requests,
    "prompt tokens": prompt,
    "reply tokens": completion,
    seconds,
  };
}

function holdToTargets(results) {
  for (const [rival, factor] of Object.entries({ bare: 1.25, aider: 1 })) {
    if (!results[rival] || !results.specproof) continue;
    const [ours, theirs] = [results.specproof.solved, results[rival].solved];
    const met = ours > 0 && ours >= factor * theirs;
    console.log(`${met ? "ok  " : "MISS"}  ${ours} solved against ${theirs} by ${rival} (target: at least ${factor}x)`);
    if (!met) process.exitCode = 1;
  }
}
