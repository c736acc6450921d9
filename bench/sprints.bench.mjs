import { planOf, range, specOf, stepOf } from "./documents.mjs";
import { runScripted } from "./serve-script.mjs";

const sprints = 8;
/** A quick local model, at 50 tokens a second over a file of 500. */
const delay = 10_000;

function reply(request) {
  const [, kind, n] = [...request.matchAll(/Write the (test|code) for (\d+)/g)].at(-1);
  if (kind === "code") return `export const times${n} = (value) => value * ${n};\n`;
  return `import assert from "node:assert/strict";
import test from "node:test";
import { times${n} } from "../src/times${n}.js";
test("feat-${n}/AC1 multiplies", () => assert.equal(times${n}(2), ${2 * n}));
`;
}

export async function measure(project) {
  const specIds = { 1: "spec-20260102-serial", 4: "spec-20260102-parallel" };
  project.write({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "test/start.test.js": 'import test from "node:test";\ntest("starts", () => {});\n',
  });
  for (const specId of Object.values(specIds)) {
    project.write({ [`.bober/specs/${specId}.json`]: specOf(specId, sprints) });
    for (const n of range(sprints)) {
      const steps = [
        stepOf(1, { prompt: `Write the test for ${n}.`, file_output: `test/times${n}.test.js` }),
        stepOf(2, { prompt: `Write the code for ${n}.`, file_output: `src/times${n}.js`, depends_on: [1] }),
      ];
      project.write({ [`.bober/plans/sprint-${specId}-${n}.json`]: planOf(`plan_${n}`, steps) });
    }
  }
  project.commit();

  const run = (slots) =>
    runScripted(project, [specIds[slots], "--strict", "--concurrency", `${slots}`], { delay, reply });
  // The parallel run goes first, so that any cache favours the other.
  const [parallel, serial] = [await run(4), await run(1)];
  const detail = `${parallel.seconds.toFixed(0)} s against ${serial.seconds.toFixed(0)} s`;
  return [
    {
      label: "eight sprints at 4 slots, against one at a time",
      ratio: parallel.seconds / serial.seconds,
      atMost: 0.35,
      detail,
    },
  ];
}
