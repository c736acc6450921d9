import { planOf, range, stepOf } from "./documents.mjs";
import { runScripted } from "./serve-script.mjs";

const delay = 500;

export async function measure(project) {
  let plans = 0;
  function run(steps, slots, options) {
    const id = `plan_${++plans}`;
    project.write({ [`${id}/plan.json`]: planOf(id, steps) });
    return runScripted(project, [`${id}/plan.json`, "--project", id, "--concurrency", `${slots}`], options);
  }
  const free = (count) => range(count).map((id) => stepOf(id));
  const over = (label, { secondsFromFirstRequest: seconds }, limit, atMost) => ({
    label,
    ratio: seconds / limit,
    atMost,
    detail: `${seconds.toFixed(2)} s against ${limit.toFixed(2)} s`,
  });

  const wide = await run(free(64), 8, { delay });
  // The chain is listed last, so it ends in time only if it is started first.
  const chain = range(10).map((n) => stepOf(30 + n, { depends_on: n > 1 ? [29 + n] : [] }));
  const deep = await run([...free(30), ...chain], 4, { delay });
  const [small, large, huge] = [await run(free(300), 8), await run(free(3000), 8), await run(free(10_000), 8)];
  const fixedBytes = Buffer.byteLength(wide.lastRequest);
  return [
    over("64 free steps at 8 slots, against work over slots", wide, (8 * delay) / 1000, 1.2),
    over("40 steps at 4 slots, against their critical path", deep, (10 * delay) / 1000, 1.15),
    over("3,000 steps, against 300", large, small.secondsFromFirstRequest, 11),
    {
      label: "memory for 10,000 steps, against 300 MB",
      ratio: huge.megabytes / 300,
      atMost: 1,
      detail: `${huge.megabytes.toFixed(0)} MB`,
    },
    {
      label: "a bare step's whole request, against 2 KB",
      ratio: fixedBytes / 2000,
      atMost: 1,
      detail: `${fixedBytes} bytes`,
    },
  ];
}
