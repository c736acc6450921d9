// KILL_ROUNDS sets the number of rounds, KILL_SEED the first round's seed. A seed fixes where the kills are aimed.
import { createHash } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { branch } from "./kit/documents.js";
import { failingPlan, passingPlan, type Scenario, threeSprints } from "./kit/kill-scenarios.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { scriptedServer, streamReply } from "./kit/scripted-server.js";

// The usual three are one of each scenario.
const rounds = Number(process.env.KILL_ROUNDS ?? 3);
const firstSeed = Number(process.env.KILL_SEED ?? 3);
const scenarioOf = (seed) => (seed % 8 === 5 ? threeSprints : seed % 2 ? passingPlan : failingPlan);

function randomFrom(seed) {
  let draws = 0;
  return (below) => createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % below;
}

const pathsIn = (project, folder) => readdirSync(project.path(folder), { recursive: true, encoding: "utf8" }).sort();

function journalLines(project) {
  const runs = project.exists(".rstack/runs") ? readdirSync(project.path(".rstack/runs")).sort() : [];
  const files = runs.map((run) => `.rstack/runs/${run}/journal.jsonl`).filter((file) => project.exists(file));
  return files.flatMap((file) => project.read(file).split("\n").slice(0, -1));
}

const eventsOf = (project, type) =>
  journalLines(project)
    .map((line) => JSON.parse(line))
    .filter((event) => event.type === type);

/** Every file and folder outside the bookkeeping of git and of runs, with its mode and without its times. */
function filesOf(project) {
  const own = pathsIn(project, ".").filter((file) => !/^\.(git|rstack)\b/.test(file));
  return own.map((file) => {
    const stats = statSync(project.path(file));
    return [file, stats.mode, stats.isFile() && project.read(file).replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, "")];
  });
}

/** Parallel sprints land in either order, so each commit counts as its subject and the blobs that it changes. */
function commitsOf(project) {
  if (!project.exists(".git")) return undefined;
  const log = project.git("log", "--raw", "--no-abbrev", "--format=%x00%s", `main..${branch}`);
  const commits = log.split("\0").map((commit) => commit.trim());
  return { tree: project.git("rev-parse", `${branch}^{tree}`), commits: commits.sort() };
}

function resultOf(project) {
  return {
    verdicts: eventsOf(project, "run_ended").map(({ verdict }) => verdict),
    files: filesOf(project),
    commits: commitsOf(project),
    answered: eventsOf(project, "attempt_ended")
      .map(({ task, step }) => `${task} ${step}`)
      .sort(),
    reports: pathsIn(project, ".rstack/runs").filter((file) => /\.json$/.test(file)).length,
    litter: pathsIn(project, ".").filter((file) => /\.(specproof-tmp|lock)$/.test(file)),
  };
}

async function setUp({ files, replies, target }: Scenario) {
  const project = new ScratchProject(files);
  if (target !== "plan.json") project.commit();
  const lineFor = (reply) => (response) =>
    streamReply(response, typeof reply === "string" ? reply : reply(server.requests.at(-1).text));
  const server = await scriptedServer(
    Object.fromEntries(Object.entries(replies).map(([cue, reply]) => [cue, lineFor(reply)])),
  );
  return { project, server, run: ["run", target, ...server.flags, "--concurrency", "3"] };
}

const undisturbedRuns = new Map();

async function undisturbed(scenario: Scenario) {
  if (undisturbedRuns.has(scenario)) return undisturbedRuns.get(scenario);
  const { project, run } = await setUp(scenario);
  const { verdict, diagnostics } = await project.specproof(...run);
  expect(verdict, JSON.stringify(diagnostics)).toBe(scenario.verdict);
  undisturbedRuns.set(scenario, { result: resultOf(project), lines: journalLines(project).length });
  return undisturbedRuns.get(scenario);
}

/** Aims by the journal's length and not by the clock, so that kills spread over a run on any machine. */
async function killAfter(project, args, lines, random) {
  const [delay, alone] = [random(2) * random(2 ** random(10)), random(2) === 1];
  const { pid, ended, kill, isRunning } = project.start(...args);
  while (isRunning() && journalLines(project).length < lines) await sleep(1);
  if (delay > 0) await sleep(delay);
  if (!alone) kill();
  else if (isRunning()) process.kill(pid, "SIGKILL");
  return (await ended).exitCode === null;
}

const seeds = Array.from({ length: rounds }, (_, round) => firstSeed + round);

test.for(seeds.map((seed) => [seed, scenarioOf(seed).name]))(
  "seed %i: killed and resumed, %s ends as if undisturbed",
  { timeout: 600_000 },
  async ([seed], { annotate }) => {
    const [scenario, random] = [scenarioOf(seed), randomFrom(seed)];
    const expected = await undisturbed(scenario);
    const { project, server, run } = await setUp(scenario);
    const original = filesOf(project);
    const has = (type) => eventsOf(project, type).length > 0;

    const kills = [];
    for (let left = 1 + random(3); left > 0 && !has("run_ended"); left--) {
      const done = journalLines(project).length;
      const killed = await killAfter(project, run, done + random(Math.max(4, expected.lines - done)), random);
      if (killed) kills.push(JSON.parse(journalLines(project).at(-1) ?? "{}").type ?? "the start");
    }
    await annotate(`killed after: ${kills.join(", ")}`);
    const last = has("run_ended") ? undefined : await project.shell(...run);

    expect(resultOf(project), last?.stdout).toEqual(expected.result);
    expect(server.requests.length).toBeLessThanOrEqual(eventsOf(project, "attempt_started").length);

    if (scenario !== passingPlan) return;
    const undoing = project.start("undo");
    while (undoing.isRunning() && project.exists("src/hours.js") && project.read("NOTES.txt") !== "first\n")
      await sleep(1);
    await undoing.kill();
    if (!has("run_undone")) await project.shell("undo");
    expect([filesOf(project), resultOf(project).litter]).toEqual([original, []]);
  },
);
