import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, fence, scriptedServer } from "./kit/scripted-server.js";

const [planning, amending] = ["You plan one sprint", "Decide where the fault lies"];
const writing = (file) => `## The file to write: ${file}\n`;
const [code, tests] = [writing("src/minutes.js"), writing("test/minutes.test.js")];
const edit = (old, replacement) => `<<<<<<< SEARCH\n${old}\n=======\n${replacement}\n>>>>>>> REPLACE\n`;
const minutes = (expression) => fence(codeOf("minutes", expression));

const rounding = feature(1, {
  title: "Round minutes",
  description: "minutes(n) rounds to whole seconds.",
  acceptanceCriteria: ["AC1: When minutes(0.01) is called, then it returns 1."],
});
const outline = (more = {}) =>
  JSON.stringify({
    files: [{ path: "src/minutes.js", exports: ["minutes(n)"], task: "Round the result." }],
    tests: [{ criterion: "feat-1/AC1", name: "rounds to whole seconds" }],
    ...more,
  });
const newTest = 'test("rounds to whole seconds", () => {\n  assert.equal(minutes(0.01), 1);\n});\n';
const honest = {
  [planning]: outline(),
  [tests]: fence(`${units["test/minutes.test.js"]}\n${newTest}`),
  [code]: minutes("Math.round(n * 60)"),
};

const fractions = (expected) => testOf("minutes", "a part of a minute", `assert.equal(minutes(1 / 8), ${expected})`);
const stale = { "test/parts.test.js": fractions(7.5) };
const updating = { [writing("test/parts.test.js")]: fence(fractions(8)) };

async function setUp(script = {}, files = {}, routes = {}) {
  const project = new ScratchProject({ ...units, [specFile]: spec([rounding]), ...files }).commit();
  const server = await scriptedServer({ ...honest, ...script }, routes);
  return {
    project,
    server,
    run: (...flags) => project.specproof("run", specId, "--builder", "plan", ...server.flags, ...flags),
    cues: () => server.requests.map(({ cue }) => cue),
  };
}

function mendByHand({ tasks }, file, mend) {
  const kept = `${tasks[0].folder}/${file}`;
  writeFileSync(kept, mend(readFileSync(kept, "utf8")));
}

test("a planner that has looked lands edits, a naturally named test and the docs in one commit", async () => {
  const rest = Array.from({ length: 150 }, (_, n) => `export const unit${n} = ${n};\n`).join("");
  const files = [...JSON.parse(outline()).files, { path: "README.md", exports: [], task: "Say that it rounds." }];
  const { project, server, run } = await setUp(
    {
      [planning]: [calling(["search", { pattern: "unit149" }]), outline({ files, summary: "Round to whole seconds" })],
      [code]: edit("  return n * 60;", "  return Math.round(n * 60);"),
      [writing("README.md")]: fence("# Units\n\n`minutes` rounds.\n"),
    },
    { "src/minutes.js": units["src/minutes.js"] + rest, "README.md": "# Units\n" },
  );
  expect(await run()).toMatchObject({
    verdict: "PASS",
    tasks: [{ criteria: [{ state: "proven", tests: ["rounds to whole seconds"] }] }],
  });
  expect(server.asked(planning)[1].text).toContain("src/minutes.js:153:export const unit149");
  expect([code, tests].map((cue) => server.asked(cue)[0].text.includes("<<<<<<< SEARCH"))).toEqual([true, false]);
  expect(project.git("show", "--format=%s", "--name-only", branch, "--", ":!.bober/proofs").split(/\n+/)).toEqual([
    "Round to whole seconds",
    "README.md",
    "src/minutes.js",
    "test/minutes.test.js",
  ]);
});

test("a small model plans by a schema and no tools, and its candidates that fail alike have its test written afresh, also on a later run", async () => {
  const routes = { "/v1/models": { data: [{ id: "scripted", meta: { n_params: 2.5e9 } }] } };
  const expecting = (value) => fence(testOf("minutes", "feat-1/AC1 rounds", `assert.equal(minutes(0.01), ${value})`));
  const own = writing("test/minutes-round-minutes.test.js");
  const script = {
    [own]: [expecting(777), expecting(888), expecting(1)],
    "the functions that you add or change": honest[code],
  };
  const { server, run, cues } = await setUp(script, {}, routes);
  expect((await run()).verdict).toBe("FAIL");
  const [{ body }] = server.requests;
  expect([body.tools, body.response_format]).toEqual([undefined, expect.anything()]);
  expect(cues().lastIndexOf(own)).toBe(5);
  expect(server.asked(own)[1].text).not.toContain("777");
  expect((await run()).verdict).toBe("PASS");
});

test("repair goes to the file that the failing test reaches through an index", async () => {
  const files = [...JSON.parse(outline()).files, { path: "src/hours.js", exports: [], task: "Reword its comment." }];
  const throughIndex = units["test/minutes.test.js"].replace("src/minutes.js", "src/index.js");
  const { run, cues } = await setUp(
    {
      [planning]: outline({ files }),
      [tests]: fence(`// Nothing here is about hours.\n${throughIndex}\n${newTest}`),
      [code]: [minutes("Math.floor(n * 60)"), honest[code]],
      [writing("src/hours.js")]: fence(`// In seconds.\n${codeOf("hours", "n * 3600")}`),
    },
    {
      "src/hours.js": codeOf("hours", "n * 3600"),
      "src/index.js": 'export * from "./minutes.js";\n',
      "test/minutes.test.js": throughIndex,
    },
  );
  expect((await run()).exitCode).toBe(0);
  expect(cues().slice(4)).toEqual([code]);
});

test("a step that calls an old test stale has the planner decide, and the test is updated as a concern", async () => {
  const tests_changed = [{ test: "a part of a minute", reason: "Seconds are whole now." }];
  const { server, run, cues } = await setUp(
    {
      ...updating,
      [code]: [honest[code], "ELSEWHERE: test/parts.test.js expects half a second"],
      [amending]: JSON.stringify({ tests_changed }),
    },
    stale,
  );
  expect((await run()).verdict).toBe("DONE_WITH_CONCERNS");
  expect(cues()).toEqual([planning, tests, code, code, amending, writing("test/parts.test.js")]);
  expect(server.asked(amending)[0].text).toContain("expects half a second");
});

test("repairs that change nothing go to the planner, which may name a file that the plan left out", async () => {
  const viaRound = `import { round } from "./round.js";\n${codeOf("minutes", "round(n * 60)")}`;
  const { run, cues } = await setUp(
    {
      [code]: fence(viaRound),
      [amending]: JSON.stringify({ files: [{ path: "src/round.js", task: "It must round, not floor." }] }),
      [writing("src/round.js")]: fence(codeOf("round", "Math.round(n)")),
    },
    { "src/round.js": codeOf("round", "Math.floor(n)") },
  );
  expect((await run()).exitCode).toBe(0);
  expect(cues().slice(2)).toEqual([code, code, code, amending, writing("src/round.js")]);
});

test("a step that keeps blaming other files does not go on for ever", async () => {
  const script = { [code]: [honest[code], "ELSEWHERE: somewhere"], [amending]: "{}" };
  const { server, run } = await setUp(script, stale);
  expect((await run()).verdict).toBe("FAIL");
  expect(server.asked(amending).length).toBeLessThanOrEqual(6);
});

test("--tests-changed has a test updated, by its name or by its file", async () => {
  const oddPart = (expected) => testOf("minutes", "an odd part", `assert.equal(minutes(3 / 8), ${expected})`);
  const [names, odd] = [["a part of a minute", "./test/odd.test.js"], writing("test/odd.test.js")];
  const { server, run, cues } = await setUp(
    { ...updating, [odd]: fence(oddPart(23)) },
    { ...stale, "test/odd.test.js": oddPart(22.5) },
  );
  expect((await run(...names.flatMap((name) => ["--tests-changed", name]))).verdict).toBe("DONE_WITH_CONCERNS");
  expect(cues().slice(0, 3)).toEqual([planning, tests, code]);
  expect(cues().slice(3).sort()).toEqual([odd, writing("test/parts.test.js")]);
  expect(server.asked(planning)[0].text).toContain(`allows to change\n- ${names.join("\n- ")}`);
});

test("--tests-changed does not bend the sprint's own test to wrong code", async () => {
  const { run, cues } = await setUp({ [code]: [minutes("Math.floor(n * 60)"), honest[code]] });
  expect((await run("--tests-changed", "test/minutes.test.js")).verdict).toBe("PASS");
  expect(cues()).toEqual([planning, tests, code, code]);
});

test("a repair that was made by hand is judged before any model is asked", async () => {
  const { server, run } = await setUp({ [code]: [minutes("Math.floor(n * 60)"), ""], [amending]: "{}" });
  mendByHand(await run(), "src/minutes.js", (text) => text.replace("floor", "round"));
  const asked = server.requests.length;
  expect([(await run()).verdict, server.requests.length]).toEqual(["PASS", asked]);
});

test("a step that was finished by hand is not asked for again", async () => {
  const { server, run } = await setUp({ [code]: "" });
  mendByHand(await run(), "src/minutes.js", (text) => text.replace("n * 60", "Math.round(n * 60)"));
  const asked = server.requests.length;
  expect([(await run()).verdict, server.requests.length]).toEqual(["PASS", asked]);
});
