// A landed sprint, and a model that is scripted to revise it.
import { codeOf, feature, spec, specFile, specId, testOf, units } from "./documents.js";
import { ScratchProject } from "./scratch-project.js";
import { calling, scriptedServer } from "./scripted-server.js";

const title = "converts two hours";
export const write = (path, content) => ["write", { path, content }];
export const finish = (more = {}) => [
  "finish",
  { summary: "Convert hours", proves: [{ criterion: "feat-1/AC1", tests: [title] }], ...more },
];
export const hoursOf = (each) => [
  write("src/hours.js", codeOf("hours", `n * ${each}`)),
  write("test/hours.test.js", testOf("hours", title, `assert.equal(hours(2), ${2 * each})`)),
];

/** Cues hold no word of the feedback, which the planner and the builder are both given. */
export const cues = { planner: "## The feedback", builder: "## Feedback" };
export const feedback = "Give minutes, not seconds";
export const after = "When hours(2) is called, then it returns 120.";
export const rewording = JSON.stringify({
  sprints: [1],
  changes: [{ action: "reword", sprint: 1, criterion: "feat-1/AC1", text: after }],
});

export async function landWork(script = {}) {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]) }).commit();
  const server = await scriptedServer({
    "": calling(...hoursOf(3600), finish()),
    [cues.planner]: rewording,
    [cues.builder]: calling(...hoursOf(60), finish()),
    ...script,
  });
  const flags = [...server.flags, "--no-deep"];
  const cli = (...words) => project.specproof(...words, ...flags);
  const { tasks } = await cli("run", specId);
  return { project, server, flags, cli, first: tasks[0].commit };
}
