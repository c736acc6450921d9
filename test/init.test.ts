import { expect, test } from "vitest";
import { nodeTests } from "./kit/judge-change.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer } from "./kit/scripted-server.js";

/** Its tests need a file that only a command named in its README makes. */
const project = () =>
  new ScratchProject({
    "package.json": { type: "module", scripts: { test: "node --test" } },
    "README.md": "Before the tests, run: echo 5 > rate\n",
    "specproof.yaml": "# Ours.\nmaxTokens: 90000\n",
    "a.test.js": nodeTests('import fs from "node:fs";\nconst rate = fs.readFileSync("rate");', {
      reads: "assert.equal(+rate, 5);",
    }),
  }).commit();
const trying = (yaml) => calling(["try", { yaml }]);

test("a model tries settings until the gates pass, and they are written once approved", async () => {
  const lines = [
    calling(["read", { path: "README.md" }]),
    trying("sandbox: false"),
    trying("prepare: echo 4 > rate"),
    trying("prepare: echo 5 > rate"),
  ];
  const [server, here] = [await scriptedServer({ "": lines }), project()];
  expect(await here.specproof("doctor", ...server.flags)).toMatchObject({
    exitCode: 1,
    diagnostics: [{ code: "broken_environment" }],
  });

  const waiting = await here.specproof("init", ...server.flags);
  expect(waiting).toMatchObject({ exitCode: 3, changed: false, proposal: expect.stringContaining("echo 5") });
  expect(server.requests.at(-1).text).toMatch(/ENOENT.*echo 5 > rate.*the user's to set.*4 !== 5/s);

  expect(await here.specproof("init", "--yes", ...server.flags)).toMatchObject({ exitCode: 0, changed: true });
  expect([here.read("specproof.yaml"), server.requests.length]).toEqual([waiting.proposal, 4]);
  expect(waiting.proposal).toMatch(/^# Ours.\nmaxTokens: 90000\n/);
  const found = await here.commit().specproof("doctor", ...server.flags);
  expect(found).toMatchObject({ exitCode: 0, gates: [{ passed: true, tests: { passed: 1 } }] });
});

test("the model neither reads nor prints the user's secret files", async () => {
  const here = project().write({ ".gitignore": "service-account.json\n.dev.vars\n" }).commit();
  here.write({ "service-account.json": "hunter1", ".dev.vars": "KEY=hunter2", ".env": "KEY=hunter3" });
  const lines = [
    calling(["read", { path: "service-account.json" }], ["read", { path: ".dev.vars" }]),
    trying("prepare: cat .env README.md; exit 1"),
    calling(["give_up", { reason: "No rate." }]),
  ];
  const server = await scriptedServer({ "": lines });
  await here.specproof("init", "--yes", ...server.flags);
  const { text } = server.requests.at(-1);
  expect(text).toMatch(/may hold secrets.*had failed.*Before the tests/s);
  expect(text).not.toContain("hunter");
});

test("doctor sees that an edit to an ignored settings file has broken the tests", async () => {
  const server = await scriptedServer({});
  const here = new ScratchProject({
    ".gitignore": ".env\n",
    ".env": "RATE=5\n",
    "specproof.yaml": "gates: { test: grep RATE=5 .env }\n",
  }).commit();
  const gates = async () => (await here.specproof("doctor", ...server.flags)).gates;
  expect(await gates()).toMatchObject([{ passed: true }]);
  here.write({ ".env": "RATE=4\n" });
  expect(await gates()).toMatchObject([{ passed: false }]);
});

test("a gate that runs no test is not green, and giving up writes nothing", async () => {
  const server = await scriptedServer({
    "": [trying("gates: { test: 'true' }"), calling(["give_up", { reason: "No rate." }])],
  });
  const result = await project().specproof("init", "--yes", ...server.flags);
  expect(result).toMatchObject({
    exitCode: 1,
    changed: false,
    diagnostics: [{ message: expect.stringContaining("No rate.") }],
  });
});
