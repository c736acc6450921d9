import { expect, test } from "vitest";
import { answer } from "../src/actions/answer.js";
import { question, resolved, sampleSpec, specFile, specId } from "./kit/sample-spec.js";
import { ScratchProject } from "./kit/scratch-project.js";

const waiting = { status: "needs-clarification", clarificationQuestions: [question(1), question(2)] };
const start = (more = {}) => new ScratchProject({ [specFile]: sampleSpec(more) });

test("with no terminal, the open questions are listed with their options and commands", async () => {
  const { exitCode, stderr } = await start(waiting).shell("answer");
  expect(exitCode).toBe(3);
  expect(stderr).toContain("B) Sundays are free");
  expect(stderr).toContain(`specproof answer ${specId} Q2 A`);
});

test("the last answer makes the spec ready, under either spelling", async () => {
  const project = start(waiting);
  const first = await project.specproof("answer", specId, "q1", "b");
  expect(first).toMatchObject({
    exitCode: 0,
    answered: [{ answer: "Sundays are free" }],
    open: [{ questionId: "Q2" }],
  });
  expect(project.readJson(specFile).status).toBe("needs-clarification");
  expect((await project.shell("plan", "answer", specId, "Q2", "only", "in", "winter")).stdout).toContain(
    `run ${specId}`,
  );
  expect(project.readJson(specFile)).toMatchObject({
    status: "ready",
    version: 1,
    resolvedClarifications: [{ questionId: "Q1", resolvedBy: "user" }, { answer: "only in winter" }],
  });
});

test("a changed answer raises the version and reopens a completed spec; the same one changes nothing", async () => {
  const project = start({
    status: "completed",
    clarificationQuestions: [question(1)],
    resolvedClarifications: [resolved(1, "A")],
  });
  const before = project.read(specFile);
  await project.specproof("answer", specId, "Q1", "Every day counts");
  expect(project.read(specFile)).toBe(before);
  await project.specproof("answer", specId, "Q1", "B");
  expect(project.readJson(specFile)).toMatchObject({
    version: 2,
    status: "ready",
    resolvedClarifications: [{ answer: "B" }],
  });
});

test.each([[{ ambiguityScore: 8 }], [{ status: "needs-clarification" }]])(
  "%j with no question is settled by the command that the gate gives",
  async (more) => {
    const project = start(more);
    const { exitCode, diagnostics } = await project.specproof("answer", specId);
    expect([exitCode, diagnostics[0].fix]).toEqual([3, expect.stringContaining(`specproof answer ${specId} Q1 "`)]);
    await project.specproof("answer", specId, "Q1", "Fees are in cents");
    expect(await project.specproof("answer", specId)).toMatchObject({
      exitCode: 0,
      diagnostics: [],
      spec: { status: "ready" },
    });
    expect(project.readJson(specFile).clarificationQuestions).toMatchObject([{ questionId: "Q1", category: "other" }]);
  },
);

test("a BOM, CRLF, comments and unknown fields survive an answer", async () => {
  const text = JSON.stringify(sampleSpec({ ...waiting, team: "desk" }), null, "\t").replace("{\n", "{\n\t// ours\n");
  const project = new ScratchProject({ [specFile]: `\uFEFF${text}\n`.replaceAll("\n", "\r\n") });
  await project.specproof("answer", specId, "Q1", "A");
  expect(project.read(specFile)).toMatch(/^\uFEFF\{\r\n\t\/\/ ours\r\n.*"team": "desk".*"answer": "A"/s);
  expect(project.read(specFile)).not.toMatch(/[^\r]\n/);
});

test.each([
  ["unknown_question", waiting, [specId, "Q9", "x"]],
  ["empty_answer", waiting, [specId, "Q1", " "]],
  ["spec_not_found", waiting, ["nothing", "Q1", "x"]],
  ["spec_abandoned", { ...waiting, status: "abandoned" }, [specId, "Q1", "x"]],
])("%s is refused, and the spec is untouched", async (code, more, args) => {
  const project = start(more);
  expect(await project.specproof("answer", ...args)).toMatchObject({ exitCode: 2, diagnostics: [{ code }] });
  expect(project.readJson(specFile)).toEqual(sampleSpec(more));
});

test("a person picks among waiting specs, and what they answered before giving up is kept", async () => {
  const project = start(waiting).write({ ".bober/specs/other.json": sampleSpec({ ...waiting, specId: "other" }) });
  const interview = {
    chooseSpec: async (specs) => specs.find((spec) => spec.specId === specId).file,
    ask: async ({ questionId }) => (questionId === "Q1" ? "A" : undefined),
  };
  expect(await answer({ project: project.root, interview })).toMatchObject({
    exitCode: 3,
    open: [{ questionId: "Q2" }],
  });
  expect(project.readJson(specFile).resolvedClarifications).toHaveLength(1);
});
