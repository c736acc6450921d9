import { writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "./kit/documents.js";
import { hasSandbox } from "./kit/has-sandbox.js";
import { png } from "./kit/pictures.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer, silence, streamDeltas, streamReply } from "./kit/scripted-server.js";

const hoursTest = testOf("hours", "an hour has 3600 seconds", "assert.equal(hours(2), 7200)");
const write = (path, content) => ["write", { path, content }];
const writeHours = (expression = "n * 3600") => [
  write("src/hours.js", codeOf("hours", expression)),
  write("test/hours.test.js", hoursTest),
];
const proves = [{ criterion: "feat-1/AC1", tests: ["an hour has 3600 seconds"] }];
const finish = (more = {}) => ["finish", { summary: "Convert hours to seconds", proves, ...more }];

async function setUp(turns, { files = {}, script = {} } = {}) {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...files }).commit();
  const server = await scriptedServer({ "": turns, ...script });
  const results = () =>
    server
      .asked("")
      .at(-1)
      .body.messages.filter(({ role }) => role === "tool")
      .map(({ content }) => content);
  return { project, server, results, run: (...flags) => project.specproof("run", specId, ...server.flags, ...flags) };
}

test("a model looks, writes and tests, is sent back for a wrong claim, and lands its mended work", async () => {
  const { project, server, results, run } = await setUp([
    calling(["search", { pattern: "minutes" }], ["read", { path: "src/minutes.js" }]),
    calling(...writeHours("n * 360"), ["run", { command: "npm test" }]),
    calling(finish()),
    calling(["edit", { path: "src/hours.js", old: "360", new: "3600" }], finish()),
  ]);
  const result = await run();
  expect(result).toMatchObject({ verdict: "PASS", tasks: [{ criteria: [{ state: "proven" }] }] });
  expect(results()).toEqual([
    expect.stringContaining("test/minutes.test.js"),
    expect.stringContaining("n * 60"),
    "Done.",
    "Done.",
    expect.stringContaining("7200"),
    expect.stringMatching(/^Not finished.*720/s),
  ]);
  expect(project.git("log", "-1", "--format=%s", branch)).toBe("Convert hours to seconds");
  expect(project.git("diff", "--name-only", "main", branch, "--", "src", "test")).toBe(
    "src/hours.js\ntest/hours.test.js",
  );

  const bodies = server.requests.map(({ body }) => body);
  for (const [index, { messages }] of bodies.slice(0, -1).entries())
    expect(bodies[index + 1].messages.slice(0, messages.length)).toEqual(messages);
  expect(JSON.stringify(bodies[0].tools).length + bodies[0].messages[0].content.length).toBeLessThan(4096);
  expect((await project.shell("report")).stdout).toContain("edit src/hours.js");
});

test("bad calls are answered, nothing secret or outside the copy is reached, and a named .env fixture is no secret", async () => {
  const { project, results, run } = await setUp(
    [
      calling(
        ["read", { path: ".env" }],
        ["read", { path: "../outside" }],
        write(".git/config", "x"),
        write("specproof.yaml", "gates: {}"),
        write("src/broken.js", "function ("),
        ["edit", { path: "src/minutes.js", old: "absent", new: "x" }],
        ["delete", { path: "src" }],
        ["read", "{not json"],
        ["teleport", {}],
      ),
      calling(write("fixtures/hours.env", "N=2\n"), write("fixtures/.env", "N=2\n")),
      calling(["give_up", { reason: "Hours need a calendar." }]),
    ],
    { files: { ".env": "KEY=hunter2hunter2\n" } },
  );
  expect(await run()).toMatchObject({ exitCode: 3, tasks: [{ reason: expect.stringContaining("need a calendar") }] });
  expect(results().slice(0, 9)).toEqual(Array(9).fill(expect.stringMatching(/^Error: (?!.*hunter2)/s)));
  expect(results().slice(9)).toEqual(["Done.", expect.stringContaining("may hold secrets")]);
  expect(project.git("branch", "--list", "--no-merged", "main")).toBe("");
});

test.each([[[]], [["--no-sandbox"]]])("with %j, what a command starts is still there for the next", async (flags) => {
  const commands = [
    "(until [ -e ask ]; do sleep 0.05; done; echo here > told) &",
    "touch ask; until [ -s told ]; do sleep 0.05; done; cat told",
  ];
  const { results, run } = await setUp([
    calling(...commands.map((command) => ["run", { command }])),
    calling(["give_up", { reason: "Enough." }]),
  ]);
  await run(...flags);
  expect(results()[1]).toMatch(/^Exit code 0.\nhere/);
});

test("arguments may come as an object, a list as JSON, and a command's output keeps its indentation", async () => {
  const calls = [...writeHours(), ["run", { command: "printf '\\n  a\\n  b\\n'" }]];
  const tool_calls = calls.map(([name, input], index) => ({
    index,
    id: `c${index}`,
    function: { name, arguments: input },
  }));
  const { results, run } = await setUp([
    (response) => streamDeltas(response, [{ tool_calls }], "tool_calls"),
    calling(finish({ proves: JSON.stringify(proves) })),
  ]);
  expect((await run()).verdict).toBe("PASS");
  expect(results()).toEqual(["Done.", "Done.", "Exit code 0.\n  a\n  b"]);
});

test("a killed conversation goes on where it was, and a file that its tests wrote neither lands nor counts as a person's edit", async () => {
  const receipt = `${hoursTest}(await import("node:fs")).writeFileSync("receipt-" + Date.now() + ".txt", "a");\n`;
  const tested = calling(writeHours()[0], write("test/hours.test.js", receipt), ["run", { command: "npm test" }]);
  const { project, server, results } = await setUp([tested, silence, calling(finish())]);
  const first = project.start("run", specId, ...server.flags);
  await vi.waitUntil(() => server.requests.length === 2, { timeout: 30_000 });
  await first.kill();
  const { exitCode, stdout, stderr } = await project.shell("run", specId, ...server.flags);
  expect(stdout).toMatch(/^PASS /m);
  expect([exitCode, ...results()]).toEqual([0, "Done.", "Done.", expect.stringContaining("receipt-")]);
  expect(server.requests[2].body.messages).toEqual(server.requests[1].body.messages);
  expect(project.git("diff", "--name-only", "main", branch) + stderr).not.toContain("receipt-");
});

test("a builder that repeats itself is stopped, and a fix by hand then lands with no request", async () => {
  const { server, run } = await setUp([calling(...writeHours("n * 7"), finish()), calling(finish())]);
  const { verdict, tasks } = await run();
  expect([verdict, server.requests.length <= 12]).toEqual(["FAIL", true]);
  writeFileSync(`${tasks[0].folder}/src/hours.js`, codeOf("hours", "n * 3600"));
  const asked = server.requests.length;
  expect([(await run()).verdict, server.requests.length]).toEqual(["PASS", asked]);
});

test.each([
  { agree: true, verdict: "DONE_WITH_CONCERNS" },
  { agree: false, verdict: "BLOCKED" },
])("a changed old test lands only if a fresh request agrees: $agree", async ({ agree, verdict }) => {
  const { server, run } = await setUp(
    [
      calling(
        ...writeHours(),
        ["edit", { path: "src/minutes.js", old: "60", new: "61" }],
        ["edit", { path: "test/minutes.test.js", old: "120", new: "122" }],
        finish({ tests_changed: [{ test: "a minute has 60 seconds", reason: "Leap seconds" }] }),
      ),
      calling(["give_up", { reason: "The review said no." }]),
    ],
    { script: { "## Diff": JSON.stringify({ agree, reason: "Judged by the criteria." }) } },
  );
  expect((await run()).verdict).toBe(verdict);
  const [{ text }] = server.asked("## Diff");
  expect(text).toContain("122");
  expect(text).not.toMatch(/Leap seconds|n \* 61/);
});

const refuseTools = (response) =>
  response
    .writeHead(400, { "content-type": "application/json" })
    .end(JSON.stringify({ error: { message: "this model does not support tools" } }));

test.each([
  { first: refuseTools, why: /the server takes no tools .*answered 400: this model does not support tools/ },
  { first: "I would rather talk.", why: /the model's first reply called no tool/ },
])("auto turns to the plan builder when $why", async ({ first, why }) => {
  const { project, server } = await setUp([first, "no plan"]);
  const { stderr } = await project.shell("run", specId, ...server.flags);
  expect(stderr).toMatch(new RegExp(`Building with the plan builder: ${why.source}`));
});

test("auto keeps to tools after a broken reply, an empty one, and a refusal that comes once tools have worked", async () => {
  const cutOff = (response) => streamReply(response, "I will", null);
  const { server, run } = await setUp([cutOff, "", calling(["read", { path: "src" }]), refuseTools]);
  expect(JSON.stringify(await run())).toContain("this model does not support tools");
  expect(server.requests.map(({ body }) => "tools" in body)).toEqual([true, true, true, true]);
});

test("by default a builder works in the sandbox, is shown a mutant that survived, and lands once its test is stronger", async () => {
  vi.stubEnv("SPECPROOF_DEEP", "");
  onTestFinished(vi.unstubAllEnvs);
  const loose = write(
    "test/hours.test.js",
    hoursTest.replace("assert.equal(hours(2), 7200)", "assert.ok(hours(2) >= 0)"),
  );
  const look = ["run", { command: `test -e ${process.env.TEST_SCRATCH}/outside || echo confined` }];
  writeFileSync(`${process.env.TEST_SCRATCH}/outside`, "");
  const turns = [calling(writeHours()[0], loose, look, finish()), calling(writeHours()[1], finish())];
  const { results, run } = await setUp(turns);
  expect((await run()).verdict).toBe("PASS");
  expect(results()[2].includes("confined")).toBe(hasSandbox);
  expect(results()[3]).toContain("with `hours` returning `0` at once, every test still passes");
  const shallow = await setUp(turns);
  expect([(await shallow.run("--no-deep")).verdict, shallow.server.requests.length]).toEqual(["PASS", 1]);
});

test("a model sees an ignored screenshot, also after the run was stopped and the file is gone", async () => {
  const picture = png(640, 480).toString("base64");
  const { server, run } = await setUp(
    [
      calling(
        ["run", { command: `mkdir shots && echo ${picture} | base64 -d > shots/page.png` }],
        ["read", { path: "shots/page.png" }],
        ["run", { command: "rm -r shots" }],
      ),
      (response) => response.writeHead(401).end(),
      calling(["give_up", { reason: "seen enough" }]),
    ],
    { files: { ".gitignore": "shots\n" } },
  );
  await run();
  await run();
  expect(server.requests).toHaveLength(3);
  expect(server.requests[2].text).toContain("640 by 480");
  expect(JSON.stringify(server.requests[2].body.messages.at(-1))).toContain(`data:image/png;base64,${picture}`);
});
