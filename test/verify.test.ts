import { describe, expect, test } from "vitest";
import { codeOf, feature, spec, specFile, testOf, units } from "./kit/documents.js";
import { hasSandbox } from "./kit/has-sandbox.js";
import { sampleBuilder } from "./kit/sample-formats.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { scriptedServer } from "./kit/scripted-server.js";

const hours = {
  "src/hours.js": codeOf("hours", "n * 3600"),
  "test/hours.test.js": testOf("hours", "feat-1/AC1 doubles", "assert.equal(hours(2), 7200)"),
};
const broken = { "src/minutes.js": codeOf("minutes", "n * 61") };
const bent = { ...broken, "test/minutes.test.js": units["test/minutes.test.js"].replace("120", "122") };
const start = (more = {}) => new ScratchProject({ ...units, ...more }).commit();

test("status repeats that no test shows the change", async () => {
  const project = start().write({ "src/hours.js": hours["src/hours.js"] });
  await project.specproof("verify");
  expect((await project.shell("status")).stdout).toMatch(/PASS .*; no test shows the change/);
});

test("a contract gets a validation.json bound to the tree, and status tells when the verdict is stale", async () => {
  const project = start({ [specFile]: spec([feature(1)]) });
  project.write({ ...hours, "builder.json": sampleBuilder({ files_modified: Object.keys(hours) }) });
  const result = await project.specproof("verify", "builder.json", "--spec", specFile, "--strict");
  expect(result).toMatchObject({ exitCode: 0, verdict: "PASS", criteria: [{ id: "feat-1/AC1", state: "proven" }] });
  expect(project.readJson("validation.json")).toMatchObject({ task_id: "fees", status: "PASS", tree: result.tree });
  expect(project.git("status", "--porcelain", "--", ".rstack")).toBe("");

  expect((await project.commit().specproof("status")).lastVerdict).toMatchObject({ verdict: "PASS", stale: false });
  const { stdout } = await project.write(broken).shell("status");
  expect(stdout).toMatch(/PASS .* stale/);
  project.write({ ".rstack/verify/last.json": { version: 2 } });
  expect(await project.specproof("status")).toMatchObject({
    exitCode: 0,
    diagnostics: [{ code: "unreadable_verdict" }],
  });
});

test("a trailer makes a bent test a concern, which --strict refuses", async () => {
  const project = start();
  project.git("switch", "--quiet", "--create", "work");
  const refused = await project.write(bent).commit().specproof("verify");
  expect(refused.verdict).toBe("FAIL");
  expect(JSON.stringify(refused.checks)).not.toContain(";;");
  project.commit("Lengthen minutes\n\nTests-Changed: a minute has 60 seconds: note: leap seconds");
  const { exitCode, stdout } = await project.shell("verify", "--strict");
  expect(exitCode).toBe(1);
  expect(stdout).toContain("as declared: note: leap seconds");
});

test("a feature made optional in the change is still owed", async () => {
  const project = start({ [specFile]: spec([feature(1), feature(2)]) });
  project.write({ ...hours, [specFile]: spec([feature(1), feature(2, { priority: "nice-to-have" })]) });
  const { verdict, checks } = await project.specproof("verify", "--spec", specFile);
  expect(verdict).toBe("FAIL");
  expect(checks.at(-1).evidence).toContain("feat-2/AC1 is no longer a must-have");
});

test("--format github annotates the failing test and writes the criteria table", async () => {
  const project = start({ [specFile]: spec([feature(1, { acceptanceCriteria: ["AC1: a | b <img> works"] })]) });
  project.env.GITHUB_STEP_SUMMARY = project.path("../summary.md");
  project.write({ "test/a,b.test.js": testOf("minutes", "100% sure", 'assert.fail("no\\n::error::forged")') });
  const { stdout, exitCode } = await project.shell("verify", "--format", "github", "--spec", specFile);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^::error file=test\/a%2Cb.test.js,line=5,title=gates_pass::"100%25 sure" fails.*%0A/m);
  expect(stdout).not.toMatch(/^\s*::error::forged/m);
  expect(project.read("../summary.md")).toContain("| feat-1/AC1 | untested | a &#124; b &#60;img&#62; works |");
});

test("a source file that git ignores is named as the cause", async () => {
  const project = start().write({ ...hours, ".gitignore": "hours.js\n" });
  const result = await project.specproof("verify");
  expect(result).toMatchObject({ verdict: "FAIL", diagnostics: [{ code: "ignored_file", file: "src/hours.js" }] });
});

test("a gate that cannot start, before or after, is the environment's fault", async () => {
  const project = start({ "specproof.yaml": "gates:\n  test: no-such-runner\n" }).write(hours);
  expect(await project.specproof("verify")).toMatchObject({
    exitCode: 2,
    diagnostics: [{ code: "broken_environment" }],
  });
});

describe("init", () => {
  test("adds what it detects, keeps what is there, and changes nothing the second time", async () => {
    const mine = "# Ours\r\ngates:\r\n    lint: 'true'   # for now\r\nmodel: small\r\n";
    const project = start({ "specproof.yaml": mine });
    await project.specproof("init");
    expect(project.read("specproof.yaml")).toBe(mine.replace("model", "    test: npm test\r\nmodel"));
    expect((await project.specproof("init")).changed).toBe(false);
  });

  test("records the tests that already fail, which are then only a concern", async () => {
    const project = start({ "test/old.test.js": testOf("minutes", "old: red", "assert.fail()") });
    expect((await project.specproof("init", "--record-failures")).recorded).toEqual(["old: red"]);
    expect((await project.commit().write(hours).specproof("verify")).verdict).toBe("DONE_WITH_CONCERNS");
  });
});

test.runIf(hasSandbox)("tests reach a server only with --allow-net, which --offline overrules", async () => {
  const { url } = await scriptedServer({});
  const reach = `import test from "node:test";\ntest("reaches", () => fetch("${url}/models"));\n`;
  const project = new ScratchProject(units).commit().write({ "test/reach.test.js": reach });
  const allowed = ["verify", "--allow-net", new URL(url).host];
  expect((await project.specproof(...allowed)).verdict).toBe("PASS");
  expect((await project.shell(...allowed, "--offline")).stdout).toMatch(/FAIL.*--allow-net/s);
  expect((await project.specproof("verify", "--offline", "--no-sandbox")).diagnostics).toMatchObject([
    { code: "no_sandbox" },
  ]);
});
