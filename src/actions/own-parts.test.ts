import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "../../test/kit/documents.js";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { run, verify } from "./index.js";

test("a caller's own model builds a sprint, and its own check has a say", async () => {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]) }).commit();
  const calls = [
    ["write", { path: "src/hours.js", content: codeOf("hours", "n * 3600") }],
    ["write", { path: "test/hours.test.js", content: testOf("hours", "feat-1/AC1", "assert.equal(hours(2), 7200)") }],
    ["finish", { summary: "Convert hours" }],
  ].map(([name, input], index) => ({ id: `${index}`, name, input: JSON.stringify(input) }));
  const ownModel = { name: "scripted", ask: async () => ({ text: "", calls }) };
  const ownChecks = [
    { name: "changelog", check: ({ changes }) => ({ concerns: [`${changes.length} files, no entry`] }) },
  ];
  const { verdict, tasks } = await run({ project: project.root, target: specId, ownModel, ownChecks });
  expect([verdict, tasks[0].checks.at(-1)]).toMatchObject(["DONE_WITH_CONCERNS", { evidence: "2 files, no entry" }]);
  expect(project.git("show", `${branch}:src/hours.js`)).toContain("3600");
});

test("a model that throws stops the run", async () => {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]) }).commit();
  const ownModel = { name: "scripted", ask: () => Promise.reject(new Error("no route")) };
  expect(await run({ project: project.root, target: specId, ownModel })).toMatchObject({
    stopped: true,
    diagnostics: [{ code: "model_failed", message: "scripted: no route" }],
  });
});

test("a caller's own runner gives per-test results, in its call alone", async () => {
  const project = new ScratchProject({ "specproof.yaml": "gates:\n  test: cat names\n", names: "one\n" }).commit();
  project.write({ names: "one\ntwo\n" });
  const lines = {
    name: "lines",
    recognises: ([program]) => program === "cat",
    instrument: ({ script, env }, { scratch }) => ({ script: `${script} > "${scratch}/out"`, env }),
    async readReport({ scratch }) {
      const names = readFileSync(`${scratch}/out`, "utf8").trim().split("\n");
      return {
        tests: names.map((name) => ({ suite: [], name, fullName: name, status: "passed", output: "" })),
        loadFailures: [],
      };
    },
  };
  const [own, plain] = await Promise.all(
    [[lines], undefined].map((ownRunners) => verify({ project: project.root, ownRunners })),
  );
  expect([own.gates[0].tests?.passed, plain.gates[0].tests]).toEqual([2, undefined]);
});
