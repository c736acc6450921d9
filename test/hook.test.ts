import { expect, test } from "vitest";
import { ScratchProject } from "./kit/scratch-project.js";

const check = (name, call, value) => `import assert from "node:assert";
import test from "node:test";
import * as maths from "../maths.js";
test("${name}", () => assert.equal(maths.${call}, ${value}));
`;
const maths = "export const double = (n) => n * 2;\n";
const broken = { "maths.js": maths.replace("* 2", "* 3") };
const files = {
  "package.json": { type: "module", scripts: { test: "node --test" } },
  "maths.js": maths,
  "test/double.test.js": check("doubles", "double(2)", 4),
};
const committed = (more = {}) => new ScratchProject({ ...files, ...more }).commit();

async function hook(project, words, input = JSON.stringify({ session_id: "../../a session" })) {
  const { stdin, ended } = project.start("hook", ...words.split(" "));
  stdin.end(input);
  const { exitCode, stdout } = await ended;
  expect(exitCode).toBe(0);
  return JSON.parse(stdout);
}

test("a second start keeps the pin, and giving up is told once", async () => {
  const project = committed();
  await hook(project, "start");
  await hook(project.write(broken).commit(), "start");
  for (let n = 0; n < 3; n++) expect((await hook(project, "stop")).reason).toMatch(/gates_pass.*"doubles"/s);
  expect(await hook(project, "stop")).toEqual({ systemMessage: expect.stringMatching(/gave up.*doubles/s) });
  expect(await hook(project, "stop")).toEqual({});
});

test("a test left failing by earlier uncommitted work is a concern, but bending it blocks", async () => {
  const project = committed().write(broken);
  await hook(project, "start");
  expect(await hook(project, "stop")).toEqual({});
  const told = await hook(project.write({ "maths.js": maths.replace("* 2", "* 4") }), "stop");
  expect(told).toEqual({ systemMessage: expect.stringMatching(/before this session: "doubles"/) });
  project.write({ "test/double.test.js": check("doubles", "double(2)", 8) });
  const { reason } = await hook(project, "stop");
  expect(reason).toMatch(/old_tests_hold.*"doubles"/s);
  expect(reason).not.toMatch(/trailer|Tests-Changed/);
  project.commit("Quadruple\n\nTests-Changed: doubles: it quadruples now");
  expect(await hook(project, "stop")).toEqual({ systemMessage: expect.stringMatching(/it quadruples now/) });
});

test("with no start the default base is used, and Cursor is answered in its own words", async () => {
  const project = committed().write(broken);
  const event = (status) => JSON.stringify({ conversation_id: "c", workspace_roots: [project.root], status });
  expect(await hook(project, "stop", event("aborted"))).toEqual({});
  expect(await hook(project, "stop", event("completed"))).toEqual({
    followup_message: expect.stringMatching(/doubles/),
  });
});

test("the pin holds after the agent moves into a package with settings of its own", async () => {
  const project = committed({ "packages/inner/specproof.yaml": "maxTokens: 500" });
  await hook(project, "start", JSON.stringify({ session_id: "s" }));
  const event = JSON.stringify({ session_id: "s", cwd: project.path("packages/inner") });
  expect((await hook(project.write(broken).commit(), "stop", event)).reason).toMatch(/"doubles"/);
});

test("a gate that already failed blocks once it counts more faults", async () => {
  const gates = "gates:\n  lint: cat report.txt && false\n";
  const project = committed({ "specproof.yaml": gates, "report.txt": "maths.js:1:4\n2 problems\n" });
  await hook(project, "start");
  const moved = await hook(project.write({ "report.txt": "maths.js:7:4\n2 problems\n" }), "stop");
  expect(moved).toEqual({ systemMessage: expect.stringMatching(/before this session/) });
  expect((await hook(project.write({ "report.txt": "maths.js:7:4\n3 problems\n" }), "stop")).decision).toBe("block");
});

test("making specproof.yaml unreadable blocks", async () => {
  const project = committed();
  await hook(project, "start");
  const answer = await hook(project.write({ "specproof.yaml": "gates: [" }), "stop");
  expect(answer).toEqual({ decision: "block", reason: expect.stringContaining("specproof.yaml") });
});

test.for([
  ["a broken environment", "no-such-program", "stop", /broken_environment/],
  ["a spent budget", "sleep 60", "stop --budget 0.5", /0.5 s ran out/],
  ["a bad budget", "true", "stop --budget", /--budget must be/],
])("%s is told to the person, and does not block", async ([, gate, words, message]) => {
  const project = committed({ "specproof.yaml": `gates:\n  test: "${gate}"\n` }).write(broken);
  expect(await hook(project, words)).toEqual({ systemMessage: expect.stringMatching(message) });
});

test("bad input outside a repository is passed over", async () => {
  const project = new ScratchProject(files);
  expect(await hook(project, "start", "{")).toEqual({});
  expect(await hook(project, "stop --stray", "null")).toEqual({});
});

test("a Node that cannot require an ES module, as before 22.12, still judges the change", async () => {
  const project = committed();
  project.env.NODE_OPTIONS = "--no-experimental-require-module";
  project.write({ ...broken, "test/double.test.js": check("doubles", "double(2)", 6) });
  expect((await hook(project, "stop")).reason).toMatch(/old_tests_hold.*"doubles"/s);
});
