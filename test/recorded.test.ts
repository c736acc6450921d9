import { expect, test } from "vitest";
import { files, outlines } from "../scripts/demo/scripted-replies.mjs";
import { fence, type Line, scriptedServer, streamReply } from "./kit/scripted-server.js";
import { expectTrueVerdict, firstFeature, specId } from "./recorded/first-feature.js";
import { type Recording, readRecordings, recordingOf } from "./recorded/recording.js";

async function replay(replies: Recording["replies"]) {
  const script: Record<string, Line[]> = {};
  for (const { file, text, problem = "" } of replies) {
    const cue = file === undefined ? "" : `## The file to write: ${file}\n`;
    const finish = /^the reply (was cut off|ended in an error)/.test(problem) ? "length" : "stop";
    script[cue] = [...(script[cue] ?? []), (response) => streamReply(response, text, finish)];
  }
  const server = await scriptedServer(script);
  const project = firstFeature();
  const { runId, verdict, stopped, diagnostics } = await project.specproof(
    "run",
    specId,
    "--builder",
    "plan",
    ...server.flags,
  );
  expect(stopped, JSON.stringify(diagnostics)).toBe(false);
  return { project, runId, verdict };
}

for (const { model, verdict, replies } of readRecordings()) {
  test(`the recorded replies of ${model} still give ${verdict}`, async () => {
    const replayed = await replay(replies);
    expect(replayed.verdict).toBe(verdict);
    expectTrueVerdict(replayed.project, verdict);
  });
}

const outline = { text: JSON.stringify(outlines.find(({ cue }) => cue.startsWith("shippingFee")).outline) };
const [tests] = files["test/shipping.test.js"];
const [wrong, right] = files["src/shipping.js"];
const sprint = (testCode: string, ...versions: string[]) => [
  outline,
  { file: "test/shipping.test.js", text: fence(testCode) },
  ...versions.map((code) => ({ file: "src/shipping.js", text: fence(code) })),
];

test("a recording holds each reply, in order, under its file, and the independent check rejects a false PASS", async () => {
  const replies = sprint(tests, wrong, right);
  const { project, runId, verdict } = await replay(replies);
  expect(recordingOf(project, runId, verdict)).toEqual({ version: 1, model: "scripted", verdict: "PASS", replies });
  expectTrueVerdict(project, verdict);

  project.git("checkout", "--quiet", `specproof/${specId}`);
  project.write({ "src/shipping.js": wrong }).commit();
  expect(() => expectTrueVerdict(project, "PASS")).toThrow(/the fees behind a PASS/);
});
