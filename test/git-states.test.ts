// The promise of docs/runs.md, over seeded checkouts and commands. GIT_ROUNDS and GIT_SEED give more and other rounds.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { addHook, checkoutState, commitFiles, extendBranch, landedProject, operations } from "./kit/checkout-state.js";
import { branch, codeOf, honestScript, specFile, specId, testOf } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, scriptedServer } from "./kit/scripted-server.js";

type Arrange = Record<string, (project: ScratchProject) => unknown>;

const histories: Arrange = {
  "as it was": () => {},
  "moved on": (project) => commitFiles(project, { "later.md": "Later\n" }),
  "moved on, with a hook that refuses": (project) =>
    addHook(commitFiles(project, { "later.md": "Later\n" }), "pre-merge-commit", "exit 1"),
  "moved on, so that the merge fails": (project) =>
    commitFiles(project, { "package.json": { type: "module", scripts: { test: "node --test test/minutes.test.js" } } }),
  conflicting: (project) => commitFiles(project, { "test/hours.test.js": "// Mine\n" }),
  "cherry-picked": (project) => commitFiles(project, { "later.md": "Later\n" }).git("cherry-pick", branch),
};

const edits: Arrange = {
  dirty: (project) => project.write({ "notes.md": "Edited\n" }),
  staged: (project) =>
    project.write({ "new.md": "Staged\n" }).git("add", "new.md") || project.write({ "new.md": "More\n" }),
  untracked: (project) => project.write({ "src/draft.txt": "Draft\n", "debug.log": "Ignored\n" }),
  submodule: (project) => project.write({ "lib/rate.txt": "2\n", "lib/new.txt": "New\n" }),
};

const obstacles: Arrange = {
  "untracked in the way": (project) => project.write({ "src/hours.js": "// Mine\n" }),
  "ignored in the way": (project) => project.write({ "src/.gitignore": "hours.js\n", "src/hours.js": "// Mine\n" }),
};

const sampling = (usual: number) => ({
  seed: Number(process.env.GIT_SEED ?? 1),
  numRuns: Number(process.env.GIT_ROUNDS ?? usual),
  unbiased: true,
});

const rounds = fc.sample(
  fc.record({
    place: fc.constantFrom("branch", "detached", "linked worktree"),
    history: fc.constantFrom(...Object.keys(histories)),
    operation: rarely(Object.keys(operations)),
    edits: fc.subarray(Object.keys(edits)),
    obstacle: rarely(Object.keys(obstacles)),
    commands: fc.array(
      fc.record({
        name: fc.constantFrom("apply", "apply", "apply", "undo", "undo", "run", "clean"),
        signal: fc.constantFrom(undefined, undefined, "SIGINT" as const, "SIGKILL" as const),
        afterCalls: fc.integer({ min: 1, max: 120 }),
      }),
      { minLength: 3, maxLength: 3 },
    ),
  }),
  sampling(16),
);

function rarely(names: string[]) {
  return fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, fc.constantFrom(...names));
}

test.each(rounds.map((round, index) => [index, round] as const))("nothing is lost in round %i", async (_, round) => {
  const project = place(await landedProject(), round.place);
  histories[round.history](project);
  if (round.operation) operations[round.operation](project);
  for (const name of round.edits) edits[name](project);
  if (round.obstacle) obstacles[round.obstacle](project);
  const { flags } = await scriptedServer(honestScript);
  const argsOf = { run: ["run", specId, "--again", ...flags], clean: ["clean", "--all"] };

  for (const { name, signal, afterCalls } of round.commands) {
    const about = `${name} in ${JSON.stringify(round)}`;
    const before = checkoutState(project);
    const commits = project.git("rev-list", "--all").split("\n");
    const result = await perform(project, argsOf[name] ?? [name], signal, afterCalls);
    const after = checkoutState(project);
    expect(project.git("rev-list", "--all", "--reflog").split("\n"), about).toEqual(expect.arrayContaining(commits));

    const moved = after.head !== before.head;
    if (moved) {
      expect([name, before.underWay], about).toEqual(["apply", []]);
      const brought = ["src/hours.js", "test/hours.test.js"].map((file) => [
        file,
        `${project.git("show", `${branch}:${file}`)}\n`,
      ]);
      const files = { ...Object.fromEntries(brought), ...before.files };
      expect(after, about).toEqual({ ...before, head: after.head, files: expect.objectContaining(files) });
      expect(project.git("rev-list", before.head, branch, "^HEAD"), about).toBe("");
    } else expect(after, about).toEqual(before);

    if (name === "apply" && result) expect(result.commits ?? 0, about).toBe(moved ? 1 : 0);
    if (name === "apply" && result?.ok) expect(project.git("ls-files", "src/hours.js"), about).not.toBe("");
    if (name === "undo" && result?.ok) expect(project.git("ls-files", "src/hours.js"), about).toBe("");
  }
});

/** Each arranges a project, and gives the command that is to be killed in it. */
const victims: Record<string, (project: ScratchProject) => Promise<string[]>> = {
  async apply(project) {
    histories["moved on"](project);
    return ["apply"];
  },
  async "a run that carries a conflict and a person's commit over"(project) {
    histories.conflicting(extendBranch(project, { "by-hand.md": "Mine\n" }));
    return ["run", specId, ...(await scriptedServer(honestScript)).flags];
  },
  async "revise, under a person's commit"(project) {
    extendBranch(project, { "by-hand.md": "Mine\n" });
    const text = "When hours(2) is called, then it returns 120.";
    const changes = [{ action: "reword", sprint: 1, criterion: "feat-1/AC1", text }];
    const test = testOf("hours", "feat-1/AC1 gives minutes", "assert.equal(hours(2), 120)");
    const { flags } = await scriptedServer({
      "## The feedback": JSON.stringify({ sprints: [1], changes }),
      "": calling(
        ["write", { path: "src/hours.js", content: codeOf("hours", "n * 60") }],
        ["write", { path: "test/hours.test.js", content: test }],
        ["finish", { summary: "Convert hours to minutes", proves: [] }],
      ),
    });
    return ["revise", "Give minutes", "--yes", "--builder", "tools", ...flags];
  },
};

async function arrangeVictim(name: string) {
  const project = await landedProject();
  const args = await victims[name](project);
  for (const edit of ["dirty", "untracked", "submodule"]) edits[edit](project);
  return { project, args };
}

/** What a command leaves, without the ids of commits, which hold the time. */
function endOf(project: ScratchProject) {
  const history = (ref: string) => project.git("log", "--format=%T %s", ref).split("\n").sort();
  const { status, features } = project.readJson(specFile);
  return { ...checkoutState(project), head: history("HEAD"), branch: history(branch), spec: { status, features } };
}

const undisturbed = new Map<string, { end: unknown; calls: number }>();

/** Each kill comes after this many thousandths of the calls to git that the command makes when left alone. */
const kills = fc.sample(fc.array(fc.integer({ min: 1, max: 1000 }), { minLength: 1, maxLength: 2 }), sampling(1));

test.each(Object.keys(victims).flatMap((name) => kills.map((moments) => [name, moments] as const)))(
  "%s, killed at %j and run again, ends as if undisturbed",
  { timeout: 600_000 },
  async (name, moments) => {
    if (!undisturbed.has(name)) {
      const { project, args } = await arrangeVictim(name);
      const result = await perform(project, args);
      expect(result.ok, JSON.stringify(result)).toBe(true);
      undisturbed.set(name, { end: endOf(project), calls: project.read("../trace").split("\n").length });
    }
    const { end, calls } = undisturbed.get(name);
    const { project, args } = await arrangeVictim(name);
    const before = checkoutState(project);
    const commits = project.git("rev-list", "--all").split("\n");
    const reachable = () => project.git("rev-list", "--all").split("\n");

    for (const moment of moments) {
      await perform(project, args, "SIGKILL", (calls * moment) / 1000);
      expect(reachable()).toEqual(expect.arrayContaining(commits));
      if (checkoutState(project).head === before.head) expect(checkoutState(project)).toEqual(before);
      else expect(endOf(project)).toEqual(end);
    }
    const result = await perform(project, args);
    // The kill may have come too late to leave anything to do.
    expect(result.ok || result.diagnostics[0].code === "already_revised", JSON.stringify(result)).toBe(true);
    expect(endOf(project)).toEqual(end);
    expect(reachable()).toEqual(expect.arrayContaining(commits));
  },
);

function place(project: ScratchProject, where: string) {
  if (where === "detached") project.git("switch", "--quiet", "--detach");
  if (where !== "linked worktree") return project;
  const linked = new ScratchProject();
  project.git("worktree", "add", "--quiet", "-b", "linked", linked.root);
  linked.git("-c", "protocol.file.allow=always", "submodule", "update", "--quiet");
  fs.cpSync(project.path(".rstack"), linked.path(".rstack"), { recursive: true });
  return linked;
}

/** The command's document, if it printed one. The signal comes once it has called git so often, on any machine. */
async function perform(project: ScratchProject, args: string[], signal?: NodeJS.Signals, calls = 0) {
  const trace = project.write({ "../trace": "" }).path("../trace");
  project.env = { GIT_TRACE: trace };
  const command = project.start(...args, "--json");
  while (signal && command.isRunning() && project.read(trace).split("\n").length <= calls) await sleep(2);
  const { stdout } = await (signal ? command.kill(signal) : command.ended);
  // A merge that has begun is seen through by a process that outlives the command.
  const merging = `specproof-merge ${project.git("branch", "--list", branch, "--format=%(objectname)")} `;
  const processes = () => execFileSync("ps", ["-A", "-ww", "-o", "args="], { encoding: "utf8" });
  if (signal) await vi.waitFor(() => expect(processes().includes(merging)).toBe(false), 60_000);
  return stdout.endsWith("}\n") ? JSON.parse(stdout) : undefined;
}
