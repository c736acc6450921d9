import fs from "node:fs";
import path from "node:path";
import { branch, feature, honestScript, spec, specFile, specId, sprintPlan, units } from "./documents.js";
import { type Files, ScratchProject } from "./scratch-project.js";
import { scriptedServer } from "./scripted-server.js";

let landed: Promise<ScratchProject> | undefined;

/** A project with the submodule lib/, whose sprint has landed on its branch. It is built once, and then copied. */
export async function landedProject() {
  landed ??= land();
  const project = new ScratchProject();
  fs.cpSync((await landed).root, project.root, { recursive: true, verbatimSymlinks: true });
  return project;
}

async function land() {
  const notes = { "notes.md": "One\n", "todo.md": "One\n", ".gitignore": "*.log\n" };
  const project = new ScratchProject({ ...units, ...notes, [specFile]: spec([feature(1)]), ...sprintPlan(1) }).commit();
  const library = new ScratchProject({ "rate.txt": "1\n" }).commit();
  project.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", library.root, "lib");
  project.commit().git("config", "submodule.recurse", "true");
  await project.specproof("run", specId, ...(await scriptedServer(honestScript)).flags);
  project.git("rev-parse", "--verify", branch);
  return project;
}

/** Commits these files and no others. */
export function commitFiles(project: ScratchProject, files: Files) {
  project.write(files).git("add", "--force", ...Object.keys(files));
  project.git("commit", "--quiet", "--message", "Mine", "--", ...Object.keys(files));
  return project;
}

/** Adds a commit to the spec's branch. */
export function extendBranch(project: ScratchProject, files: Files) {
  const other = new ScratchProject();
  project.git("worktree", "add", "--quiet", other.root, branch);
  other.write(files).commit();
  project.git("worktree", "remove", "--force", other.root);
  return project;
}

export function addHook(project: ScratchProject, name: string, script: string) {
  const file = path.resolve(project.root, project.git("rev-parse", "--git-path", `hooks/${name}`));
  fs.chmodSync(project.write({ [file]: `#!/bin/sh\n${script}\n` }).path(file), 0o755);
}

/** Everything of the user's in a checkout. Bookkeeping is left out. */
export function checkoutState(project: ScratchProject) {
  const ours = /(^|\/)\.git(\/|$)|^\.(bober|rstack)(\/|$)/;
  const files = fs
    .readdirSync(project.root, { recursive: true, encoding: "utf8" })
    .filter((file) => !ours.test(file) && fs.lstatSync(project.path(file)).isFile());
  const scope = ["--", ".", ":!.bober", ":!.rstack"];
  const gitDir = project.git("rev-parse", "--absolute-git-dir");
  return {
    files: Object.fromEntries(files.map((file) => [file, project.read(file)])),
    head: project.git("rev-parse", "HEAD"),
    on: project.git("branch", "--show-current"),
    staged: project.git("diff", "--cached", "--raw", "--no-abbrev", ...scope),
    status: project.git("--no-optional-locks", "status", "--porcelain", "-uall", ...scope),
    stashes: project.git("stash", "list"),
    underWay: fs
      .readdirSync(gitDir)
      .filter((name) => /^(MERGE_HEAD|REVERT_HEAD|CHERRY|rebase-|BISECT_LOG)|\.lock$/.test(name)),
  };
}

/** Leaves git waiting in the middle of each operation, over todo.md. */
export const operations = Object.fromEntries(
  Object.entries({
    merge: ["merge", "side"],
    rebase: ["rebase", "side"],
    "rebase --apply": ["rebase", "--apply", "side"],
    am: ["am", "../side.patch"],
    "cherry-pick": ["cherry-pick", "side"],
    revert: ["revert", "side"],
    bisect: ["bisect", "start"],
  }).map(([name, command]) => [name, (project: ScratchProject) => beginOperation(project, command)]),
);

function beginOperation(project: ScratchProject, command: string[]) {
  project.git("checkout", "--", ".bober");
  commitFiles(project, { "todo.md": "Theirs\n" }).git("branch", "side");
  project.write({ "../side.patch": `${project.git("format-patch", "-1", "--stdout")}\n` });
  project.git("reset", "--quiet", "--keep", "--no-recurse-submodules", "HEAD^");
  commitFiles(project, { "todo.md": "Mine\n" });
  try {
    project.git(...command);
  } catch {
    // The conflict is what keeps it under way.
  }
  if (checkoutState(project).underWay.length === 0) throw new Error(`git ${command[0]} did not stop`);
}
