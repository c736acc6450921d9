import assert from "node:assert/strict";

const testFiles = 12;
const waitMilliseconds = 5000;

const testFile = (n) => `import assert from "node:assert/strict";
import test from "node:test";
import { setTimeout } from "node:timers/promises";
import * as part from "../src/part${n}.js";
test("part ${n} adds", async () => {
  await setTimeout(${waitMilliseconds});
  assert.equal(part.add(1), ${n + 1});
});
`;
const source = (n) => `export const add = (value) => value + ${n};\n`;

const spec = {
  specId: "doubling",
  title: "Doubling",
  description: "Numbers can be doubled.",
  status: "ready",
  features: [
    {
      featureId: "feat-1",
      title: "Double",
      description: "double(n) gives twice n.",
      priority: "must-have",
      acceptanceCriteria: ["AC1: When double(2) is called, then it returns 4."],
    },
  ],
};

/** The change edits an old test file and proves a criterion, so it pays for every kind of run but the base's. */
export function measure(project) {
  project.write({
    "package.json": { type: "module", scripts: { test: "node --test --test-concurrency=1" } },
    ".bober/specs/doubling.json": spec,
  });
  for (let n = 0; n < testFiles; n++)
    project.write({ [`src/part${n}.js`]: source(n), [`test/part${n}.test.js`]: testFile(n) });
  project.specproof("init");
  project.commit();
  // This runs the gates on the committed tree, which caches the base.
  project.specproof("init", "--record-failures");

  project.write({
    "src/part0.js": `${source(0)}export const double = (value) => value * 2;\n`,
    "test/part0.test.js": `${testFile(0)}test("feat-1/AC1 doubles", () => assert.equal(part.double(2), 4));\n`,
  });
  const suite = project.run("npm", "test");
  const verify = project.specproof("verify", "--spec", "doubling", "--strict");
  assert.doesNotMatch(verify.stderr, /on the base/, "the base was not cached");
  const detail = `${verify.seconds.toFixed(1)} s against ${suite.seconds.toFixed(1)} s`;
  return [
    {
      label: "verify with a cached base, against one run of the suite",
      ratio: verify.seconds / suite.seconds,
      atMost: 1.5,
      detail,
    },
  ];
}
