import { execFileSync } from "node:child_process";

// These rules are not specproof's own on purpose: a fault in those must show as a miss.
const testPath =
  /(^|\/)(tests?|__tests__|__snapshots__|testdata)\/|[._-](test|spec)\.\w+$|(^|\/)(test_\w+|conftest)\.py$/;
const sourcePath = /\.([cm]?[jt]sx?|py|go|rs|java)$/;
const besideTheCode = /(^|\/)(examples?|docs?|bench\w*|scripts)\/.*(?<!\.go)$|\.(config|bench)\.\w+$|(^|\/)\./;

export const isTest = (file) => testPath.test(file);
const isCode = (file) => sourcePath.test(file) && !isTest(file) && !besideTheCode.test(file);

export const git = (cwd, ...args) => gitBytes(cwd, args).toString();

function gitBytes(cwd, args) {
  return execFileSync("git", ["--no-optional-locks", ...args], { cwd, stdio: "pipe", maxBuffer: 2 ** 30 });
}

/** The commits with one parent that change both code and tests, newest first. */
export function listCommits(repository) {
  const flags = ["--min-parents=1", "--max-parents=1", "--no-renames", "--no-show-signature", "--name-only", "-z"];
  return git(repository, "log", ...flags, "--format=%x01%H", "HEAD", "--")
    .split("\x01")
    .map((entry) => entry.split(/\0\n?/))
    .filter(([, ...files]) => files.some(isCode) && files.some(isTest))
    .map(([id]) => id);
}

/** A file's `before` or `after` is its bytes, and is absent where the file is. */
export function readCommit(repository, revision) {
  const resolve = (name) => git(repository, "rev-parse", "--verify", "--end-of-options", `${name}^{commit}`).trim();
  const id = resolve(revision);
  const parent = resolve(`${id}^`);
  const message = git(repository, "log", "-1", "--no-show-signature", "--format=%B", id).trim();
  const listing = git(repository, "diff", "--no-renames", "--raw", "--no-abbrev", "-z", parent, id);
  const blob = (mode, object) =>
    /^1[02]0/.test(mode) ? gitBytes(repository, ["cat-file", "blob", object]) : undefined;
  const files = [...listing.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldObject, newObject, path]) => ({
      path,
      before: blob(oldMode, oldObject),
      after: blob(newMode, newObject),
    }),
  );
  const testFiles = git(repository, "ls-tree", "-r", "--name-only", "-z", id).split("\0").filter(isTest);
  return { id, parent, message, subject: message.split("\n", 1)[0], files, testFiles };
}
