import { execFileSync } from "node:child_process";
import { describe, expect, test, vi } from "vitest";
import { apply } from "../src/actions/apply.js";
import { check } from "../src/actions/check.js";
import { undo } from "../src/actions/undo.js";
import { addHook, checkoutState, commitFiles, extendBranch, landedProject, operations } from "./kit/checkout-state.js";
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
import { Registry } from "./kit/registry.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { fence, scriptedServer } from "./kit/scripted-server.js";

const movedOn = async (files = {}) => commitFiles(await landedProject(), { "later.md": "Later\n", ...files });
const withScripts = (scripts) => ({
  "package.json": { ...units["package.json"], scripts: { test: "node --test", ...scripts } },
});
const redTest = { "test/red.test.js": testOf("minutes", "is red", "assert.equal(minutes(1), 61)") };
const countsSources = `import fs from "node:fs";\n${testOf("minutes", "has one source", 'assert.equal(fs.readdirSync("src").length, 1)')}`;
/** Fails, and names each source file. */
const strictLint = withScripts({ lint: "ls src/*; exit 1" });

/** Runs `script` as the last file of the sprint is written to the checkout. */
function whileWriting(project: ScratchProject, script: string) {
  project.write({ ".git/info/attributes": "test/hours.test.js filter=odd\n" });
  project.git("config", "filter.odd.smudge", `if test "$(pwd -P)" = "${project.root}"; then ${script}; fi; cat`);
  project.git("config", "filter.odd.clean", "cat");
  project.git("config", "filter.odd.required", "true");
}

describe("apply", () => {
  test.each([
    ["a conflict", (project) => commitFiles(project, { "src/hours.js": "// Mine\n" }), "conflicts"],
    ["an ignored file", (project) => project.write({ ".gitignore": "hours.js", "src/hours.js": "1" }), "ignored"],
    ["an ignored folder", (project) => project.write({ "src/hours.js/a.log": "1" }), "src/hours.js/a.log"],
    [
      "an ignored file for a folder",
      (p) => extendBranch(p, { "a/b": "1" }).write({ ".gitignore": "a", a: "1" }),
      ": a",
    ],
    ["a staged file", (project) => project.write({ "new.md": "1" }).git("add", "new.md"), "staged"],
    [
      "an edit that git was told to overlook",
      (project) => {
        extendBranch(project, { "notes.md": "Two\n" }).git("update-index", "--assume-unchanged", "notes.md");
        project.write({ "notes.md": "Own\n" });
      },
      "uncommitted changes: notes.md",
    ],
    ["a hook that refuses", (project) => addHook(project, "pre-merge-commit", "echo Not today; exit 1"), "Not today"],
    ["a file that cannot be written", (p) => whileWriting(extendBranch(p, { "notes.md": "2" }), "exit 1"), "filter"],
  ])("changes nothing over %s", async (_, arrange, reason) => {
    const project = (await movedOn()).write({ "lib/rate.txt": "Hours of work\n", "todo.md": "Edited\n" });
    arrange(project);
    const before = checkoutState(project);
    const { exitCode, commits, diagnostics } = await apply({ project: project.root });
    expect([exitCode, commits, diagnostics[0]?.message]).toEqual([1, 0, expect.stringContaining(reason)]);
    expect(checkoutState(project)).toEqual(before);
  });

  test.each(Object.keys(operations))("and undo are refused in the middle of git %s", async (name) => {
    const project = await landedProject();
    operations[name](project);
    const message = `a git ${name.split(" ")[0]} is in progress`;
    await expect(apply({ project: project.root })).rejects.toThrow(message);
    await expect(undo({ project: project.root })).rejects.toThrow(message);
  });

  test("merges across a rename and beside edits, whatever the branch's own merge options", async () => {
    const project = extendBranch(await landedProject(), { "notes.md": "Two\n" });
    project.git("mv", "notes.md", "moved.md");
    project.git("commit", "--quiet", "--message", "Move");
    project.write({ "todo.md": "Edited\n" }).git("config", "branch.main.mergeOptions", "--squash");
    const onGate = vi.fn();
    expect(await apply({ project: project.root, onGate })).toMatchObject({ ok: true, commits: 2, diagnostics: [] });
    expect(onGate.mock.calls).toEqual([["npm test"]]);
    expect([project.read("moved.md"), project.read("todo.md")]).toEqual(["Two\n", "Edited\n"]);
    expect(project.git("rev-parse", "HEAD^2")).toBe(project.git("rev-parse", branch));
  });

  test.each(["SIGINT", "SIGKILL"] as const)("is seen through when %s comes between two files", async (signal) => {
    const project = await movedOn();
    whileWriting(project, "touch .git/writing; until test -e .git/go; do sleep 0.05; done");
    const command = project.start("apply");
    await vi.waitFor(() => expect(project.exists(".git/writing")).toBe(true), 60_000);
    const ended = command.kill(signal);
    project.write({ ".git/go": "" });
    expect((await ended).stdout).toContain(signal === "SIGINT" ? "Applied 1 commit" : "");
    const merged = { status: "", underWay: [], files: { "test/hours.test.js": expect.any(String) } };
    await vi.waitFor(() => expect(checkoutState(project)).toMatchObject(merged), 60_000);
  });
});

describe("apply judges what no sprint has proven", () => {
  test.each([
    ["a test that the merge breaks", () => movedOn({ "test/files.test.js": countsSources }), /"has one source" fails/],
    ["a commit added to the branch", async () => extendBranch(await landedProject(), redTest), /"is red" fails/],
    [
      "two migrations with one number",
      async () => extendBranch(await movedOn({ "migrations/2_a.sql": "-- a\n" }), { "migrations/2_b.sql": "-- b\n" }),
      /2_b.sql takes the same place .* your migrations\/2_a.sql/,
    ],
    ["a gate that names one more file", () => movedOn(strictLint), /src\/hours.js/],
    [
      "a criterion's test that the gate now leaves out",
      () => movedOn(withScripts({ test: "node --test test/minutes.test.js" })),
      /feat-1\/AC1: .* does not run/,
    ],
    [
      "a criterion's test that is gone, where no record tells of it",
      async () => extendBranch(await landedProject(), { ".bober/proofs": null, "test/hours.test.js": null }),
      /feat-1\/AC1: .* does not run/,
    ],
  ])("and refuses %s", async (_, arrange, failure) => {
    const project = await arrange();
    const before = checkoutState(project);
    const { exitCode, diagnostics } = await apply({ project: project.root });
    const fix = expect.stringContaining(`specproof run ${specId}`);
    expect([exitCode, diagnostics[0]]).toMatchObject([
      1,
      { code: "merge_fails", message: expect.stringMatching(failure), fix },
    ]);
    expect(checkoutState(project)).toEqual(before);
  });

  test("with the merged tree's own dependencies", async () => {
    const registry = (await Registry.start()).npm("cents", "module.exports = 100;");
    const project = extendBranch(await movedOn({ ".npmrc": `registry=${registry.url}/\n` }), {
      "package.json": { ...units["package.json"], dependencies: { cents: "1.0.0" } },
      "test/cents.test.js": `import "cents";\n${units["test/minutes.test.js"]}`,
    });
    expect(await apply({ project: project.root })).toMatchObject({ ok: true, judged: true, diagnostics: [] });
    expect(project.exists("node_modules")).toBe(false);
  });

  test("and holds no failure of the user's own against the branch", async () => {
    const project = await movedOn({ ...redTest, ...withScripts({ lint: "ls src/minutes.js; exit 1" }) });
    const message = expect.stringMatching(/is red.*npm run lint/);
    expect(await apply({ project: project.root })).toMatchObject({
      ok: true,
      diagnostics: [{ code: "already_failing", message }],
    });
  });

  test("but nothing where only the spec was committed, and says that it has changed", async () => {
    const project = await landedProject();
    commitFiles(project, { [specFile]: project.read(specFile).replace("7200", "7201") });
    expect(await apply({ project: project.root })).toMatchObject({
      commits: 1,
      judged: false,
      diagnostics: [{ code: "spec_changed" }],
    });
  });

  test.each([
    ["a commit", (project) => commitFiles(project, redTest), "your branch moved"],
    ["a file in the way", (project) => project.write({ "src/hours.js": "// Mine\n" }), "in the way"],
    ["an interruption", (_, stop) => stop.abort(), "interrupted"],
  ])("and merges nothing after %s meanwhile", async (_, meanwhile, reason) => {
    const [project, stop] = [await movedOn(), new AbortController()];
    const onGate = vi.fn().mockImplementationOnce(() => meanwhile(project, stop));
    const { exitCode, diagnostics } = await apply({ project: project.root, signal: stop.signal, onGate });
    expect([exitCode, diagnostics[0]?.message]).toEqual([1, expect.stringContaining(reason)]);
    expect(project.exists("test/hours.test.js")).toBe(false);
  });

  test("and says so if git then makes another tree", async () => {
    const project = await movedOn();
    project.git("config", "pull.twohead", "ours");
    expect((await apply({ project: project.root })).diagnostics).toMatchObject([{ code: "merge_unproven" }]);
  });
});

test("apply does not call a branch applied whose commits wait to be carried over", async () => {
  const project = await movedOn({ "src/hours.js": "// Mine\n" });
  await project.specproof("run", specId, ...(await scriptedServer({})).flags);
  expect(await apply({ project: project.root })).toMatchObject({
    exitCode: 1,
    diagnostics: [{ code: "replay_unfinished" }],
  });
});

describe("work that came over by another way", () => {
  const squash = (project) => project.git("merge", "--quiet", "--squash", branch);
  test.each([
    ["a cherry-pick", (project) => project.git("cherry-pick", branch)],
    ["a squash", (project) => squash(project) && project.git("commit", "--quiet", "--message", "Hours")],
  ])("%s is not applied twice, and is undone only once it is reverted", async (_, carry) => {
    const project = await movedOn();
    carry(project);
    const [options, head] = [{ project: project.root }, project.git("rev-parse", "HEAD")];
    expect(await apply(options)).toMatchObject({ ok: true, commits: 0 });
    expect(project.git("rev-parse", "HEAD")).toBe(head);
    expect(await undo(options)).toMatchObject({ exitCode: 1, diagnostics: [{ code: "already_applied" }] });
    project.git("revert", "--no-edit", head);
    expect(await undo(options)).toMatchObject({ ok: true, diagnostics: [] });
  });

  test("a squash whose branch was deleted is applied already", async () => {
    const project = await landedProject();
    squash(project);
    project.commit().git("branch", "-D", branch);
    expect(await apply({ project: project.root })).toMatchObject({ ok: true, commits: 0 });
  });

  test("a squash is still seen after its files were moved and edited", async () => {
    const project = await movedOn();
    squash(project);
    project.git("mv", "src/hours.js", "src/time.js");
    project.write({ "src/time.js": `// Hours\n${project.read("src/time.js")}`, "test/hours.test.js": null }).commit();
    expect((await undo({ project: project.root })).diagnostics[0]?.message).toContain("src/time.js");
  });

  test("undo names another branch that keeps it", async () => {
    const project = await movedOn();
    project.git("cherry-pick", branch);
    project.git("switch", "--quiet", "--create", "other", "HEAD^");
    expect(await undo({ project: project.root })).toMatchObject({ diagnostics: [{ code: "applied_elsewhere" }] });
  });
});

test("check takes the record of a sprint that is not applied yet", async () => {
  expect(await check({ project: (await landedProject()).root, strict: true })).toMatchObject({ diagnostics: [] });
});

test("a failed sprint's record is sound, its hand edits outlive repair and clean, and its commit is signed", async () => {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...sprintPlan(1) }).commit();
  const wrong = await scriptedServer({ ...honestScript, "<cue hours>": fence(codeOf("hours", "n * 7")) });
  const copyOfSprint = () =>
    execFileSync("find", [`${project.env.XDG_CACHE_HOME}`, "-name", "hours.js"], { encoding: "utf8" }).trim();
  const keptIn = (text: string) => project.git("show", `${/refs\/specproof\/edits\/[\w-]+/.exec(text)}:src/hours.js`);
  project.env = { XDG_CACHE_HOME: project.path("../cache") };

  expect((await project.specproof("run", specId, ...wrong.flags)).verdict).toBe("FAIL");
  expect(await check({ project: project.root, strict: true })).toMatchObject({ ok: true });
  project.write({ [copyOfSprint()]: codeOf("hours", "n * 11") });
  const repaired = await project.shell("run", specId, ...wrong.flags);
  expect([project.read(copyOfSprint()), keptIn(repaired.stderr)]).toEqual([
    expect.stringContaining("n * 7"),
    expect.stringContaining("n * 11"),
  ]);
  project.write({ [copyOfSprint()]: codeOf("hours", "n * 13") });
  expect(keptIn((await project.specproof("clean", "--all")).diagnostics[0].message)).toContain("n * 13");
  expect(keptIn(repaired.stderr)).toContain("n * 11");

  const key = project.path("../key");
  const settings = { "gpg.format": "ssh", "user.signingkey": key, "commit.gpgsign": "true" };
  for (const setting of Object.entries(settings)) project.git("config", ...setting);
  const { flags } = await scriptedServer(honestScript);
  expect((await project.specproof("run", specId, ...flags)).diagnostics).toMatchObject([{ code: "cannot_sign" }]);
  execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]);
  const signed = await project.shell("run", specId, ...flags);
  expect([signed.exitCode, signed.stderr]).toEqual([0, expect.not.stringContaining("refs/specproof/edits")]);
  expect(project.git("cat-file", "commit", branch)).toMatch(/^gpgsig /m);
});
