import { expect, test } from "vitest";
import { ScratchProject } from "../../test/kit/scratch-project.js";
import { everLanded, planReplay } from "./plan-replay.js";

/** main has "start" and "base"; the branch has sprint a, a person's commit, and sprint b. */
function branched() {
  const project = new ScratchProject({ "start.txt": "start\n" }).commit();
  const git = (...args) => project.git(...args);
  const commit = (name, ...flags) => {
    project.write({ [`${name}.txt`]: `The words of ${name}\n` }).git("add", "--all");
    const trailers = `\n\nSpecproof-Spec: s\nSpecproof-Sprint: ${name}\nSpecproof-Inputs: 1`;
    git("commit", "--quiet", "--message", name + (name.length === 1 ? trailers : ""), ...flags);
  };
  commit("base");
  git("switch", "--quiet", "--create", "specproof/s");
  for (const name of ["a", "person", "b"]) commit(name);
  git("switch", "--quiet", "main");
  return { project, git, commit };
}

const all = ["a", "person", "b"];
const switchTo = (git, ...args) => git("switch", "--quiet", ...args);

test.each([
  ["nothing has moved", () => {}, {}, "b", []],
  ["b has changed", () => {}, { b: "2" }, "person", ["b"]],
  ["a has changed", () => {}, { a: "2" }, "base", all],
  ["HEAD has moved on", ({ commit }) => commit("later"), {}, "later", all],
  [
    "the base was amended, and a backup has the old one",
    ({ git, commit }) => [git("branch", "backup"), commit("amended", "--amend")],
    {},
    "amended",
    all,
  ],
  ["HEAD is an older commit", ({ git }) => switchTo(git, "--detach", "main^"), {}, "b", [], true],
  [
    "HEAD is another branch, and b has changed",
    ({ git, commit }) => [switchTo(git, "--create", "other", "main^"), commit("other")],
    { b: "2" },
    "person",
    ["b"],
    true,
  ],
  ["HEAD is unrelated", ({ git, commit }) => [switchTo(git, "--orphan", "pages"), commit("pages")], {}, "b", [], true],
  [
    "a was applied",
    ({ git, commit }) => [git("merge", "--quiet", "specproof/s~2"), commit("later")],
    {},
    "later",
    ["person", "b"],
  ],
  [
    "a person began the branch",
    ({ git, commit }) => [
      git("switch", "--quiet", "--create", "next", "main^"),
      git("branch", "-D", "main"),
      commit("later"),
    ],
    {},
    "later",
    ["base", ...all],
  ],
  ["a was applied, and has changed", ({ git }) => git("merge", "--quiet", "specproof/s~2"), { a: "2" }, "b", []],
  [
    "a was cherry-picked",
    ({ git, commit }) => [commit("later"), git("cherry-pick", "specproof/s~2")],
    {},
    "a",
    ["person", "b"],
  ],
  ["all was squashed", ({ git, commit }) => [git("merge", "--squash", "specproof/s"), commit("squash")], {}, "b", []],
  [
    "all was squashed, and b has changed",
    ({ git, commit }) => [git("merge", "--squash", "specproof/s"), commit("squash")],
    { b: "2" },
    "squash",
    [],
  ],
  [
    "HEAD was merged into the branch, and b has changed",
    ({ git, commit }) => [
      commit("later"),
      switchTo(git, "specproof/s"),
      git("merge", "--no-edit", "main"),
      switchTo(git, "main"),
    ],
    { b: "2" },
    "later",
    all,
  ],
])("when %s", async (_, arrange, changed, onto, waiting, isBehind = false) => {
  const kit = branched();
  arrange(kit);
  const sprints = Object.entries({ a: "1", b: "1", ...changed }).map(([id, inputHash]) => ({ id, inputHash }));
  const replay = await planReplay(kit.project.root, { specId: "s", tip: kit.git("rev-parse", "specproof/s"), sprints });
  const subjectOf = (commit) => kit.git("log", "-1", "--format=%s", commit);
  expect([subjectOf(replay.onto), replay.waiting.map(({ commit }) => subjectOf(commit))]).toEqual([onto, waiting]);
  expect([...replay.landed.keys()].sort()).toEqual(["a", "b"].filter((id) => !waiting.includes(id)));
  expect(replay.notes.length > 0).toBe(isBehind);
});

test("sprints that were squashed stay landed once their branch is deleted", async () => {
  const { project, git, commit } = branched();
  const [a, b] = ["specproof/s~2", "specproof/s"].map((name) => git("rev-parse", name));
  const previous = { tasks: new Map(Object.entries({ a, b }).map(([id, commit]) => [id, { id, end: { commit } }])) };
  git("merge", "--squash", a);
  commit("squash");
  git("branch", "-D", "specproof/s");
  const [tip, sprints] = [git("rev-parse", "HEAD"), ["a", "b"].map((id) => ({ id, inputHash: "1" }))];
  const { landed, squashed } = await planReplay(project.root, { specId: "s", tip, sprints, previous });
  expect([[...landed.keys()], squashed]).toEqual([["a"], [a]]);
  expect([...(await everLanded(project.root, "s", tip, previous)).keys()]).toEqual(["a"]);
});

test("a sprint's latest commit is the one that waits, not an older one under another", async () => {
  const { project, git, commit } = branched();
  switchTo(git, "--detach");
  commit("a", "--date", "2020-01-01");
  const waiting = ["HEAD", "specproof/s"].map((name) => ({ commit: git("rev-parse", name) }));
  const landed = await everLanded(project.root, "s", git("rev-parse", "main"), { tasks: new Map(), waiting });
  expect(landed.get("a")?.commit).toBe(waiting[0].commit);
});
