import { planOf, range, specOf, stepOf } from "./documents.mjs";

const sprints = 8;

/** A quick local model, at 50 tokens a second over a file of 500. */
export const slowModel = { delay: 10_000, reply };

function reply(request) {
  const [, kind, n] = [...request.matchAll(/Write the (test|code) for (\d+)/g)].at(-1);
  if (kind === "code") return `export const times${n} = (value) => value * ${n};\n`;
  return `import assert from "node:assert/strict";
import test from "node:test";
import { times${n} } from "../src/times${n}.js";
test("feat-${n}/AC1 multiplies", () => assert.equal(times${n}(2), ${2 * n}));
`;
}

/** Commits specs of eight independent sprints, each with a test step and a code step. */
export function writeSprints(project, specIds) {
  project.write({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "test/start.test.js": 'import test from "node:test";\ntest("starts", () => {});\n',
  });
  for (const specId of specIds) {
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
}
