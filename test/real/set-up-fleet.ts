import { mkdirSync, symlinkSync } from "node:fs";
import { vi } from "vitest";
import { cacheFolder } from "../../src/workspace/cache-folder.js";
import { codeOf, plan, spec, specFile, specId, step, testOf, units } from "../kit/documents.js";
import { ScratchProject } from "../kit/scratch-project.js";
import { fence, scriptedServer } from "../kit/scripted-server.js";
import { startTemporal } from "./start-temporal.js";

export const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
export const sprintId = (n) => `sprint-${specId}-${n}`;
export const rightCode = (n) => fence(codeOf(`times${n}`, `n * ${n}`));
export const wrongCode = (n) => fence(codeOf(`times${n}`, "n * 999"));
export const until = (holds) => vi.waitUntil(holds, { timeout: 120_000, interval: 50 });

/** A spec of `count` sprints with their plans. `needs` maps a sprint's number to those that it depends on. */
export function multiples(count, needs = {}) {
  const features = upTo(count).map((n) => ({
    featureId: `feat-${n}`,
    title: `Times ${n}`,
    description: `times${n}(n) multiplies by ${n}.`,
    priority: "must-have",
    acceptanceCriteria: [`AC1: When times${n}(2) is called, then it returns ${2 * n}.`],
    dependencies: (needs[n] ?? []).map((need) => `feat-${need}`),
    estimatedComplexity: "low",
  }));
  const plans = upTo(count).map((n) => {
    const test = step(1, { prompt: `<test ${n}>`, file_output: `test/times${n}.test.js` });
    const code = step(2, { prompt: `<code ${n}>`, file_output: `src/times${n}.js`, depends_on: [1], max_retries: 1 });
    return [`.bober/plans/${sprintId(n)}.json`, plan([test, code], { id: `plan_times_${n}` })];
  });
  return new ScratchProject({ ...units, [specFile]: spec(features), ...Object.fromEntries(plans) }).commit();
}

export const script = Object.fromEntries(
  upTo(8).flatMap((n) => [
    [`<test ${n}>`, fence(testOf(`times${n}`, `feat-${n}/AC1 multiplies`, `assert.equal(times${n}(2), ${2 * n})`))],
    [`<code ${n}>`, rightCode(n)],
  ]),
);

let shared: ReturnType<typeof startTemporal> | undefined;
let fleets = 0;

/**
 * A queue on the one Temporal server, and a bare remote, for a project. Each clone has a cache of its own, as on
 * another machine, but for the bundled workflow.
 */
export async function setUpFleet(project: ScratchProject) {
  shared ??= startTemporal();
  const temporal = await shared;
  const isFirst = fleets++ === 0;
  const queue = isFirst ? "specproof" : `queue-${fleets}`;
  const remote = new ScratchProject();
  remote.git("init", "--quiet", "--bare", "--initial-branch=main");
  project.git("remote", "add", "origin", remote.root);
  project.git("push", "--quiet", "origin", "main");
  const flags = ["--temporal", temporal.address, ...(isFirst ? [] : ["--task-queue", queue])];

  function clone() {
    const folder = new ScratchProject();
    folder.git("clone", "--quiet", remote.root, ".");
    const cache = new ScratchProject();
    mkdirSync(cache.path("specproof"));
    symlinkSync(cacheFolder("workflows"), cache.path("specproof/workflows"));
    folder.env.XDG_CACHE_HOME = cache.root;
    return folder;
  }

  return {
    temporal: { ...temporal, histories: () => temporal.histories(queue) },
    remote,
    flags,
    clone,
    run: (...more) => project.specproof("run", specId, ...flags, ...more),
    /** With a scripted model of its own, which says these lines in place of the script's. */
    async startWorker(lines = {}, ...more) {
      const [folder, server] = [clone(), await scriptedServer({ ...script, ...lines })];
      const process = folder.start("worker", ...flags, ...server.flags, "--concurrency", "1", ...more);
      return { ...process, folder, server };
    },
  };
}
