import { expect, test, vi } from "vitest";
import { apply } from "../src/actions/apply.js";
import { clean } from "../src/actions/clean.js";
import { extendBranch } from "./kit/checkout-state.js";
import {
  branch,
  codeOf,
  feature,
  honestScript,
  spec,
  specFile,
  specId,
  sprintPlan,
  testOf,
  units,
} from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, fence, scriptedServer, silence } from "./kit/scripted-server.js";

const write = (path, content) => ["write", { path, content }];
const finish = (summary, n, name) => ["finish", { summary, proves: [{ criterion: `feat-${n}/AC1`, tests: [name] }] }];
const hoursTest = (name, value) =>
  write("test/hours.test.js", testOf("hours", name, `assert.equal(hours(2), ${value})`));
const hours = calling(
  write("src/hours.js", codeOf("hours", "n * 3600")),
  write("UNITS.md", "- minutes\n- hours\n"),
  hoursTest("two hours", 7200),
  finish("Convert hours", 1, "two hours"),
);
const daysFiles = [
  write("src/days.js", codeOf("days", "n * 86400")),
  write("test/days.test.js", testOf("days", "two days", "assert.equal(days(2), 172800)")),
];
const days = calling(...daysFiles, finish("Convert days", 2, "two days"));

function setUp(files) {
  const project = new ScratchProject({ ...units, "UNITS.md": "- minutes\n", ...files }).commit();
  const commit = (changed, ...flags) => {
    project.write(changed).git("add", ...Object.keys(changed));
    project.git("commit", "--quiet", "--message", "Mine", ...flags);
  };
  return {
    project,
    commit,
    tip: () => project.git("rev-parse", branch),
    landed: () => project.git("log", "--reverse", "--format=%s", `main..${branch}`).split("\n"),
    run: (server, ...flags) => project.specproof("run", specId, ...server.flags, "--no-deep", ...flags),
  };
}

test("sprints and a person's commit are carried through a conflict and a kill, and undo brings the old ones back", async () => {
  const chain = [feature(1), feature(2, { dependencies: ["feat-1"] })];
  const { project, commit, tip, landed, run } = setUp({ [specFile]: spec(chain) });
  const settle = calling(write("UNITS.md", "- minutes\n- weeks\n- hours\n"), finish("Convert hours", 1, "two hours"));
  const unsettled = calling(finish("Convert hours", 1, "two hours"));
  const server = await scriptedServer({ "": [hours, days, silence, unsettled, settle] });
  await run(server);
  project.git("switch", "--quiet", branch);
  commit({ "NOTES.md": "By hand\n" }, "--author", "Ada <ada@example.com>");
  project.git("switch", "--quiet", "main");
  const old = tip();

  commit({ "UNITS.md": "- minutes\n- weeks\n" }, "--amend");
  const killed = project.start("run", specId, ...server.flags);
  await vi.waitUntil(() => server.requests.length === 3, { timeout: 100_000 });
  expect((await killed.kill()).stderr).toMatch(/Carrying \w+ "Convert hours", \w+ "Convert days".* over to \w+ "Mine"/);
  expect(server.requests[2].text).toMatch(/src\/hours.js.*UNITS.md:2 has a conflict's markers/s);

  expect(await run(server)).toMatchObject({ verdict: "PASS", diagnostics: [] });
  expect([landed(), server.requests.length]).toEqual([["Convert hours", "Convert days", "Mine"], 5]);
  expect(project.git("show", `${branch}:UNITS.md`)).toBe("- minutes\n- weeks\n- hours");
  expect(project.git("log", "-1", "--format=%an", branch)).toBe("Ada");

  expect(await project.specproof("undo")).toMatchObject({ exitCode: 0, broughtBack: old });
  expect(tip()).toBe(old);
});

test("a person's commit that conflicts is named until it is back, and clean drops what was replaced", async () => {
  const { project, commit, run } = setUp({ [specFile]: spec([feature(1)]) });
  const server = await scriptedServer({ "": hours });
  const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
  await run(server);
  const theirs = extendBranch(project, { "NOTES.md": "By hand\n" }).git("rev-parse", branch);
  commit({ "NOTES.md": "On main\n" });
  expect(codes(await run(server))).toEqual(["commit_conflicts"]);
  expect(await run(server)).toMatchObject({ verdict: "PASS", diagnostics: [{ code: "commit_left_off" }] });
  expect(codes(await apply({ project: project.root }))).toEqual(["commit_left_off"]);

  project.git("switch", "--quiet", branch);
  project.write({ "NOTES.md": "Settled\n" }).git("commit", "--quiet", "--reuse-message", theirs, "NOTES.md");
  project.git("switch", "--quiet", "main");
  expect(codes(await run(server))).toEqual([]);

  await clean({ project: project.root, olderThan: 0 });
  const kinds = project.git("for-each-ref", "--format=%(refname:rstrip=1)", "refs/specproof");
  expect(kinds).toBe("refs/specproof/edits\nrefs/specproof/shelved");
});

test("a changed sprint is replaced in place, with its own test, and a failed try can be taken back", async () => {
  const { project, tip, landed, run } = setUp({ [specFile]: spec([feature(1), feature(2)]) });
  const giveUp = calling(write("src/junk.js", "let a;\n"), ["give_up", { reason: "No." }]);
  const revised = calling(
    write("src/hours.js", codeOf("hours", "n * 60")),
    hoursTest("in minutes", 120),
    finish("Convert hours to minutes", 1, "in minutes"),
  );
  const server = await scriptedServer({ "": [hours, days, giveUp, revised] });
  await run(server, "--concurrency", "1");
  expect(await run(server, "--hint", "Round")).toMatchObject({
    exitCode: 2,
    diagnostics: [{ code: "nothing_to_hint" }],
  });
  const [old, stored] = [tip(), project.readJson(specFile)];
  stored.features[0].acceptanceCriteria = ["AC1: When hours(2) is called, then it returns 120."];
  project.write({ [specFile]: stored });

  const failed = await run(server);
  expect(failed.diagnostics.map(({ code }) => code)).toEqual(["replay_unfinished", "builder_gave_up"]);
  expect(server.requests[2].text).toMatch(/Your earlier work.*src\/hours.js/s);
  await project.specproof("undo");
  expect([tip(), (await project.specproof("status")).runs[0].verdict]).toEqual([old, "PASS"]);

  expect(await run(server)).toMatchObject({ verdict: "PASS", diagnostics: [] });
  expect([landed(), server.requests.length]).toEqual([["Convert hours to minutes", "Convert days"], 4]);
  expect(project.git("ls-tree", "--name-only", `${branch}:src`)).toBe("days.js\nhours.js\nminutes.js");
  const record = project.git("show", `${branch}:.bober/proofs/sprint-${specId}-1.json`);
  expect(JSON.parse(record).criteria[0].tests).toMatchObject([{ name: "in minutes", proves: true }]);
});

test("a plan's sprint is carried over with no model and no journal, and repaired when it no longer holds", async () => {
  const { project, commit, tip, landed, run } = setUp({ [specFile]: spec([feature(1)]), ...sprintPlan(1) });
  const byMinutes = fence(`import { minutes } from "./minutes.js";\n${codeOf("hours", "minutes(n) * 60")}`);
  const server = await scriptedServer({ ...honestScript, "<cue hours>": [byMinutes, honestScript["<cue hours>"]] });
  await run(server);
  commit({
    "src/minutes.js": codeOf("minutes", "n"),
    "test/minutes.test.js": testOf("minutes", "same", "assert.equal(minutes(2), 2)"),
  });
  expect([(await run(server)).verdict, landed(), server.requests.length]).toEqual(["PASS", ["Convert hours"], 3]);

  commit({ "NOTES.md": "Later\n" });
  project.write({ ".rstack": null });
  // Opening this model would be refused.
  expect((await project.specproof("run", specId, "--model", "absent.gguf")).verdict).toBe("PASS");
  expect(project.git("rev-parse", `${tip()}^`)).toBe(project.git("rev-parse", "main"));
});

test("a declared change is a concern for the user's test, and none for a test of an unapplied sprint", async () => {
  const { project, run } = setUp({ [specFile]: spec([feature(1), feature(2, { dependencies: ["feat-1"] })]) });
  const [, claim] = finish("Convert days", 2, "two days");
  const tests_changed = ["two hours", "a minute has 60 seconds"].map((test) => ({ test, reason: "Now in halves" }));
  const bending = calling(
    ...daysFiles,
    write("src/hours.js", codeOf("hours", "n * 1800")),
    hoursTest("two hours", 3600),
    write("src/minutes.js", codeOf("minutes", "n * 30")),
    write("test/minutes.test.js", units["test/minutes.test.js"].replace("120", "60")),
    ["finish", { ...claim, tests_changed }],
  );
  await run(await scriptedServer({ "## Diff": '{"agree": true}', "": [hours, bending] }));
  const [, concerns] = /in review:(.*?)\n\n/s.exec(project.git("log", "-1", "--format=%B", branch));
  expect([concerns.includes("a minute has"), concerns.includes("two hours")]).toEqual([true, false]);
});

test("a commit of the user's keeps the work of a sprint that has not landed", async () => {
  const { commit, landed, run } = setUp({ [specFile]: spec([feature(1)]) });
  const first = calling(write("src/hours.js", codeOf("hours", "n * 3600")), ["give_up", { reason: "Tired." }]);
  const second = calling(hoursTest("two hours", 7200), finish("Convert hours", 1, "two hours"));
  const server = await scriptedServer({ "": [first, second] });
  await run(server);
  commit({ "NOTES.md": "Later\n" });
  expect([(await run(server)).verdict, landed()]).toEqual(["PASS", ["Convert hours"]]);
});
