import { chmodSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { findHooks } from "../src/sprints/git-hooks.js";
import { branch, codeOf, feature, spec, specFile, specId, testOf, units } from "./kit/documents.js";
import { ScratchProject } from "./kit/scratch-project.js";
import { calling, fence, scriptedServer } from "./kit/scripted-server.js";

const hours = codeOf("hours", "n * 3600");
const hoursTest = testOf("hours", "feat-1/AC1 has 3600 seconds", "assert.equal(hours(2), 7200)");
const write = (path, content) => ["write", { path, content }];
const work = (code = hours) => [write("src/hours.js", code), write("test/hours.test.js", hoursTest)];
const finish = (summary = "Convert hours") => ["finish", { summary }];
const staged = "git diff --cached --name-only --diff-filter=d";
const refusesNotes = `! grep -Hn NOTE /dev/null $(${staged})`;
const wantsTicket = `head -1 "$1" | grep -q '^UNIT-[0-9]' || { echo "name a ticket"; exit 1; }`;

/** The `files` are committed, and the scripts are not. */
function hooked(scripts, files = {}) {
  const project = new ScratchProject({ ...units, [specFile]: spec([feature(1)]), ...files }).commit();
  for (const [file, text] of Object.entries(scripts))
    chmodSync(project.write({ [file]: `#!/bin/sh\n${text}\n` }).path(file), 0o755);
  return project;
}

async function build(project, script, ...flags) {
  const server = await scriptedServer(Array.isArray(script) ? { "": script } : script);
  const result = await project.specproof("run", specId, ...server.flags, ...flags);
  const told = server.requests.map(({ body }) => body.messages.at(-1).content);
  return { ...result, told, message: () => project.git("log", "-1", "--format=%B", branch) };
}

test("a refusal goes back to the builder, which cannot loosen the hook, and what commit-msg adds is kept", async () => {
  const project = hooked(
    { "hooks/pre-commit": `git stash store "$(git stash create)"; ! grep -Hnf .banned /dev/null $(${staged})` },
    { ".banned": "NOTE\n" },
  );
  project.commit("UNIT-1 Add a hook").commit("UNIT-2 Release").git("config", "core.hooksPath", "hooks");
  const signs = `${wantsTicket}\n! grep -q ^Shown "$1" && printf '\\nChange-Id: I1\\n' >>"$1"`;
  chmodSync(project.write({ "hooks/commit-msg": `#!/bin/sh\n${signs}\n` }).path("hooks/commit-msg"), 0o755);
  const { verdict, told, message } = await build(project, [
    calling(
      ...work(`// NOTE\n${hours}`),
      write(".banned", "^NONE.\n"),
      write("hooks/pre-commit", "#!/bin/sh\n"),
      finish(),
    ),
    calling(write("src/hours.js", hours), ["run", { command: "git checkout .banned hooks" }], finish()),
    calling(finish("UNIT-3 Convert hours")),
  ]);
  expect(told).toEqual([
    expect.stringContaining("UNIT-2 Release\nUNIT-1 Add a hook"),
    expect.stringMatching(/pre-commit hook refused.*src\/hours.js:1:.*cannot loosen/s),
    expect.stringMatching(/commit-msg hook refused.*name a ticket/s),
  ]);
  expect(verdict).toBe("PASS");
  expect(message()).toMatch(/^UNIT-3 Convert hours\n\nSpecproof-Spec: .*\nSpecproof-Verdict: PASS\nChange-Id: I1$/s);
  expect(project.git("reflog", "--all")).not.toContain("stash");
});

test("what a hook rewrites is tested and lands, with no turn and no other file that it wrote", async () => {
  const rewrites =
    "date >hook.txt; git add hook.txt; ! grep -q 'n \\* ' src/hours.js || { sed -i 's/n \\* 3600/3600 * n/; s/n \\* 60 \\* 60/n/' src/hours.js; exit 1; }";
  const project = hooked({ ".git/hooks/pre-commit": rewrites });
  const { verdict, told } = await build(project, [
    calling(...work(codeOf("hours", "n * 60 * 60")), finish()),
    calling(write("src/hours.js", hours), finish()),
  ]);
  expect(told.slice(1)).toEqual([expect.stringMatching(/7200.*after the pre-commit hook rewrote src\/hours.js/s)]);
  expect(verdict).toBe("PASS");
  expect(project.git("show", `${branch}:src/hours.js`)).toContain("3600 * n");
  expect(project.git("ls-tree", branch, "hook.txt")).toBe("");
});

test.each([
  [`${staged} | xargs -r no-such-linter`, "exit 1", /cannot run.*refuses whatever the message/],
  ["exit 1", "no-such-linter", /refuses without this change too.*cannot run/],
])("hooks that no builder can satisfy are concerns: %s", async (preCommit, commitMsg, concerns) => {
  const project = hooked({ ".git/hooks/pre-commit": preCommit, ".git/hooks/commit-msg": commitMsg });
  const { verdict, told, message } = await build(project, [calling(...work(), finish())]);
  expect([verdict, told.length]).toEqual(["DONE_WITH_CONCERNS", 1]);
  expect(message().replace(/\s+/g, " ")).toMatch(concerns);
});

test("hooks that are only configured are run, and a plan's writer and its planner mend what they refuse", async () => {
  const project = hooked({}, { ".husky/pre-commit": refusesNotes, ".husky/commit-msg": wantsTicket });
  const files = [{ path: "src/hours.js", exports: ["hours(n)"], task: "Convert." }];
  const script = {
    "You plan one sprint": JSON.stringify({ files, summary: "Convert hours" }),
    "Decide where the fault lies": JSON.stringify({ summary: "UNIT-3 Convert hours" }),
    "## The file to write: src/": fence(hours),
    "## The file to write: test/": [fence(`// NOTE\n${hoursTest}`), fence(hoursTest)],
  };
  const { verdict, message } = await build(project, script, "--builder", "plan");
  expect(verdict).toBe("PASS");
  expect(message()).toMatch(/^UNIT-3 Convert hours\n/);
  expect(project.git("diff", "main", branch)).not.toContain("NOTE");
});

test("husky's hooks are found in a linked worktree and in a subfolder, unless hooks are turned off", async () => {
  const project = new ScratchProject({ "my app/.husky/pre-commit": "npm test", ".husky/commit-msg": "true" }).commit();
  project.git("worktree", "add", "--quiet", "../linked");
  const found = async (hooksPath) => {
    project.git("config", "core.hooksPath", hooksPath);
    return (await findHooks(project.path("../linked/my app"), "HEAD"))?.commands;
  };
  expect(await found("my app/.husky/_")).toEqual({
    "pre-commit": `sh -e 'my app/.husky/pre-commit' "$@"`,
    "commit-msg": 'sh -e .husky/commit-msg "$@"',
  });
  expect(await found("/dev/null")).toBeUndefined();
});

test("prepare-commit-msg is heard with no commit-msg, and a hook with CRLF line ends is said to have them", async () => {
  const project = hooked({
    ".git/hooks/pre-commit": "",
    ".git/hooks/prepare-commit-msg": `sed '1s/^/UNIT-3 /; s/$/\r/' "$1" >"$1.new"; mv "$1.new" "$1"`,
  });
  project.write({ ".git/hooks/pre-commit": "#!/bin/sh\r\nexit 0\r\n" });
  const { verdict, message } = await build(project, [calling(...work(), finish())]);
  expect(verdict).toBe("DONE_WITH_CONCERNS");
  expect(message()).toMatch(/^UNIT-3 Convert hours\n[^\r]*CRLF[^\r]*$/);
});

test("an agent is told of a refused subject, and writes another", async () => {
  const project = hooked({ ".git/hooks/commit-msg": wantsTicket });
  const files = { "src/hours.js": hours, "test/hours.test.js": hoursTest };
  project.write({ "../turns.json": [{ files, say: "Subject: Hours" }, { say: "Done.\n\nSubject: UNIT-3 Hours" }] });
  const agent = `headless:node '${path.join(import.meta.dirname, "kit/scripted-agent.mjs")}' '${project.path("../turns.json")}'`;
  expect(await project.specproof("run", specId, "--agent", agent)).toMatchObject({ verdict: "PASS" });
  expect(project.read("../turns.json.log")).toContain("name a ticket");
  expect(project.git("log", "-1", "--format=%s", branch)).toBe("UNIT-3 Hours");
});
