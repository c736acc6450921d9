// Only the model's words are scripted.
import { existsSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { findServer } from "../src/environment/services/find-server.js";
import { kinds } from "../src/environment/services/index.js";
import { findProgram } from "../src/workspace/find-program.js";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "./kit/documents.js";
import { hasSandbox } from "./kit/has-sandbox.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer, silence } from "./kit/scripted-server.js";

const setUpCue = "You set up a new";
const sprintCue = "You make one change";
const writes = (files) =>
  Object.entries(files).map(([path, text]) => [
    "write",
    { path, content: typeof text === "string" ? text : JSON.stringify(text) },
  ]);
const finish = (summary, proves = []) => ["finish", { summary, proves }];
const giveUp = ["give_up", { reason: "That is all." }];
const readme = { "README.md": "# Units\n\nRun `npm test`.\n" };
const hours = calling(
  ...writes({
    "src/hours.js": codeOf("hours", "n * 3600"),
    "test/hours.test.js": testOf("hours", "two hours", "assert.equal(hours(2), 7200)"),
  }),
  finish("Convert hours", [{ criterion: "feat-1/AC1", tests: ["two hours"] }]),
);
const served = {
  "src/app.js": `import { createServer } from "node:http";\nexport const app = createServer((_, response) => response.end("ok"));\n`,
  "test/app.test.js": `import assert from "node:assert/strict";\nimport { once } from "node:events";\nimport { test } from "node:test";\nimport { app } from "../src/app.js";\n
test("answers", async (t) => {
  await once(app.listen(0), "listening");
  t.after(() => app.close());
  assert.equal(await (await fetch(\`http://localhost:\${app.address().port}\`)).text(), "ok");
});\n`,
};
const greenfield = (more) => new ScratchProject({ [specFile]: spec([feature(1)], { mode: "greenfield", ...more }) });
const lastResult = ({ body }) => body.messages.at(-1).content;

test.skipIf(!hasSandbox)("a server's set-up lands only once a test reaches it, also across a kill", async () => {
  const project = greenfield({ preset: "api-node" });
  const manifest = { ...units["package.json"], dependencies: {} };
  const server = await scriptedServer({
    [setUpCue]: [
      calling(...writes({ ...units, "package.json": manifest }), finish("Set up the server")),
      silence,
      calling(...writes({ ...served, ...readme }), finish("Set up the server")),
    ],
    [sprintCue]: hours,
  });
  const args = ["run", specId, "--no-deep", ...server.flags];
  const first = project.start(...args);
  await vi.waitUntil(() => server.requests.length === 2, { timeout: 60_000 });
  await first.kill();
  expect(server.requests[0].text).toContain("An HTTP API on Node");
  expect(lastResult(server.requests[1])).toMatch(/no README.*No test connected/s);

  const result = await project.specproof(...args);
  expect(result).toMatchObject({ verdict: "PASS", tasks: [{ taskId: `sprint-${specId}-set-up` }, {}] });
  expect(project.git("log", "--format=%s", branch)).toBe("Convert hours\nSet up the server\nStart the project");
  expect(server.asked(sprintCue)[0].text).toContain("npm test");
  expect((await project.shell("report")).stdout).toMatch(/1 of 1 criteri\w+ proven, 2 of 2 sprints/);
  expect(await project.specproof("apply")).toMatchObject({ exitCode: 0, commits: 2 });
  expect((await project.shell("status")).stdout).not.toMatch(/stale|changed/);
  expect(await project.specproof(...args)).toMatchObject({ verdict: "PASS" });
  expect(server.requests).toHaveLength(4);
});

test("build has a library set up in a folder with no git, and undo takes that back", async () => {
  const project = new ScratchProject({ "README.md": "# Units\n" });
  const criteria = [{ text: "`hours(2)` returns 7200.", check: "test" }];
  const server = await scriptedServer({
    "into a short spec": JSON.stringify({ title: "Convert hours", summary: "Adds `hours`.", criteria }),
    [setUpCue]: [
      calling(...writes({ ...units, "tools/package.json": { dependencies: { ms: "^2" } } }), finish("Set up")),
      calling(["delete", { path: "tools/package.json" }], finish("Set up the library")),
    ],
    [sprintCue]: calling(giveUp),
  });
  const result = await project.specproof("build", "a library with hours(n)", "--quick", "--yes", ...server.flags);
  expect(lastResult(server.asked(setUpCue)[1])).toContain("The dependencies in tools are not locked");
  expect(result.tasks.map(({ verdict }) => verdict)).toEqual(["PASS", "BLOCKED"]);
  expect(await project.specproof("undo")).toMatchObject({ exitCode: 0 });
  expect(project.git("log", "--branches", "--format=%s", "--name-only")).toBe("Start the project\n\nREADME.md");
});

test.skipIf(!hasSandbox || !findServer(kinds.postgres))("a database runs as soon as set-up declares it", async () => {
  const compose = "services:\n  db:\n    image: postgres:16\n    environment: { POSTGRES_DB: shelf }\n";
  const ask = ["run", { command: "psql -h db -Atc 'select current_database()'" }];
  const server = await scriptedServer({
    "": [calling(["run", { command: "true" }], ...writes({ "compose.yaml": compose }), ask), calling(giveUp)],
  });
  await greenfield().specproof("run", specId, ...server.flags);
  expect(lastResult(server.requests[1])).toMatch(/new environment.*\nshelf/);
});

test("a preset with no brief is passed on, and its missing tools are named", async () => {
  const server = await scriptedServer({ "": calling(giveUp) });
  const result = await greenfield({ preset: "anchor" }).specproof("run", specId, ...server.flags);
  expect(server.requests.map(({ text }) => text)).toEqual([expect.stringContaining("The preset is `anchor`")]);
  const warned = result.diagnostics.some(({ code }) => code === "preset_tools_missing");
  expect(warned).toBe(!["anchor", "solana", "cargo"].every((name) => findProgram(name)));
});

test("a dry run in an empty folder shows the set-up, and makes no repository", async () => {
  const project = greenfield();
  const result = await project.specproof("run", specId, "--dry-run");
  expect(result).toMatchObject({ exitCode: 0, branch, sprints: [{ title: "Set up the project" }, { landed: false }] });
  expect(existsSync(project.path(".git"))).toBe(false);
});
