import fc from "fast-check";
import { expect, test } from "vitest";
import { drive } from "./drive.js";
import { advance, createSchedule } from "./schedule.js";

const earlier = fc.array(fc.nat(), { maxLength: 3 });
const outcome = fc.constantFrom("completed", "completed", "completed", "failed", "skipped");
const graphs = fc.array(fc.record({ needs: earlier, after: earlier, outcome }), { maxLength: 25 }).map((jobs) =>
  jobs
    .map((job, id) => {
      const among = (picks) => (id === 0 ? [] : picks.map((pick) => pick % id));
      return { id, needs: among(job.needs), after: among(job.after), outcome: job.outcome };
    })
    .reverse(),
);

test("every job ends once, after its predecessors, within the slots, and no slot idles", () => {
  const property = fc.property(
    graphs,
    fc.integer({ min: 1, max: 5 }),
    fc.infiniteStream(fc.nat()),
    (jobs, slots, picks) => {
      const byId = new Map(jobs.map((job) => [job.id, job]));
      const ended = new Map();
      const running = [];
      const free = (job) => [...job.needs, ...job.after].every((id) => ended.has(id));
      let schedule = createSchedule(jobs, "longest-chain");
      let event = { type: "capacity", slots };
      for (;;) {
        const next = advance(schedule, event);
        expect(advance(schedule, event)).toEqual(next);
        schedule = next.schedule;
        for (const { type, id, as } of next.commands) {
          expect(free(byId.get(id)) && !ended.has(id) && !running.includes(id)).toBe(true);
          expect(byId.get(id).needs.every((need) => ended.get(need) === "completed")).toBe(type === "start");
          if (type === "start") running.push(id);
          else ended.set(id, as);
        }
        const waiting = jobs.filter((job) => free(job) && !ended.has(job.id) && !running.includes(job.id));
        expect(running.length).toBe(Math.min(slots, running.length + waiting.length));
        if (running.length === 0) break;
        const [id] = running.splice(picks.next().value % running.length, 1);
        event = { type: "ended", id, outcome: byId.get(id).outcome };
        ended.set(id, event.outcome);
      }
      expect(ended.size).toBe(jobs.length);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 100 });
});

async function walk(jobs, priority, outcomes = {}) {
  const log = [];
  await drive(createSchedule(jobs, priority), {
    slots: 1,
    start: async (id) => {
      log.push(id);
      return outcomes[id] ?? "completed";
    },
    drop: (id, as) => log.push(`${id} ${as}`),
  });
  return log;
}

const job = (id, needs = [], after = []) => ({ id, needs, after });
const chainLast = [job("a"), job("b"), job("c"), job("d", ["c"])];

test("the longest chain starts first, and ties keep their order", async () => {
  expect(await walk(chainLast, "longest-chain")).toEqual(["c", "a", "b", "d"]);
  expect(await walk(chainLast, "listed")).toEqual(["a", "b", "c", "d"]);
});

test("a failure passes along needs but not along after, and outweighs a skip", async () => {
  const jobs = [job("a"), job("b"), job("c", ["a"]), job("d", ["a", "b"]), job("e", [], ["b"])];
  const log = await walk(jobs, "listed", { a: "skipped", b: "failed" });
  expect(log).toEqual(["a", "c skipped", "b", "d not_run", "e"]);
});

test("nothing starts after a halt", async () => {
  expect(await walk(chainLast, "listed", { a: "halted" })).toEqual(["a"]);
});

test("a job that throws is reported only when the running ones have ended", async () => {
  let slowEnded = false;
  const start = async (id) => {
    if (id === "a") throw new Error("disk");
    await new Promise((resolve) => setImmediate(resolve));
    slowEnded = true;
    return "completed";
  };
  await expect(drive(createSchedule(chainLast, "listed"), { slots: 2, start })).rejects.toThrow("disk");
  expect(slowEnded).toBe(true);
});

test("a chain of 20,000 jobs is dropped without recursion", async () => {
  const jobs = Array.from({ length: 20_000 }, (_, id) => job(id, id ? [id - 1] : []));
  expect(await walk(jobs, "longest-chain", { 0: "failed" })).toHaveLength(20_000);
});
