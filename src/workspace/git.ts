import { spawn } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";

interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** Out of reach of a signal to our process group. */
  detached?: boolean;
  /** Of the text that goes in and comes out. With latin1, each byte is one character, so any file name survives. */
  encoding?: "utf8" | "latin1";
}

interface GitResult {
  ok: boolean;
  stdout: Buffer;
  stderr: string;
}

/** Git sets these for its hooks. Inherited, they would point every call at the hook's repository and index. */
const inheritedPlace = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_PREFIX: undefined,
};

/** Runs git and reports how it ended, for calls where failing is an answer. */
export function tryGit(cwd: string, args: readonly string[], options: GitOptions = {}): Promise<GitResult> {
  return isSettled(args) && !options.env ? askOnce(cwd, args) : startGit(cwd, args, options);
}

const whereabouts = [
  ...["rev-parse", "--path-format=absolute", "--show-toplevel", "--show-prefix"],
  ...["--git-dir", "--git-common-dir", "--show-object-format"],
];

/** Where a repository lies, and what an id holds, never change. A run asks for each of them dozens of times. */
function isSettled(args: readonly string[]): boolean {
  return args === whereabouts || /^(ls-tree( -\S+)*|cat-file blob) [0-9a-f]{40,64}(:|$| -- )/.test(args.join(" "));
}

const answers = new Map<string, Promise<GitResult>>();
const maxKeptBytes = 32 * 2 ** 20;
let keptBytes = 0;

async function askOnce(cwd: string, args: readonly string[]): Promise<GitResult> {
  const key = JSON.stringify([cwd, repositoryAbove(path.resolve(cwd)), args]);
  const known = answers.get(key);
  if (known) return known;
  const asking = startGit(cwd, args, {});
  answers.set(key, asking);
  const answer = await asking.catch(() => undefined);
  if (!answer?.ok) answers.delete(key);
  keptBytes += key.length + (answer?.stdout.length ?? 0);
  if (keptBytes > maxKeptBytes) {
    answers.clear();
    keptBytes = 0;
  }
  return asking;
}

/** Tells the nearest .git from any other, and from one that stood there before. */
function repositoryAbove(folder: string): string {
  const found = existsSync(path.join(folder, ".git")) && statSync(path.join(folder, ".git"), { throwIfNoEntry: false });
  if (found) return `${folder} ${found.ino} ${found.birthtimeMs}`;
  return folder === path.dirname(folder) ? "" : repositoryAbove(path.dirname(folder));
}

function startGit(
  cwd: string,
  args: readonly string[],
  { input, env, detached, encoding = "utf8" }: GitOptions,
): Promise<GitResult> {
  return new Promise((resolve, reject) => {
    const child = spawn("git", args, {
      cwd,
      detached,
      env: {
        ...process.env,
        ...inheritedPlace,
        GIT_TERMINAL_PROMPT: "0",
        GIT_OPTIONAL_LOCKS: "0",
        LC_ALL: "C",
        ...env,
      },
    });
    const stdout: Buffer[] = [];
    const stderr: Buffer[] = [];
    child.stdout.on("data", (chunk: Buffer) => stdout.push(chunk));
    child.stderr.on("data", (chunk: Buffer) => stderr.push(chunk));
    // Git may exit before it has read its input; its exit code tells that story.
    child.stdin.on("error", () => {}).end(typeof input === "string" ? Buffer.from(input, encoding) : input);
    child.on("error", ({ message }) => {
      reject(new Refusal(error("git_unavailable", `cannot run git: ${message}`, { fix: "install git 2.32 or later" })));
    });
    child.on("close", (code, signal) => {
      // Ctrl-C reaches git too, and a git that was cut short has not answered "no".
      if (signal) reject(new Refusal(error("interrupted", `git was interrupted by ${signal}`)));
      resolve({ ok: code === 0, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr).toString().trim() });
    });
  });
}

/** Git's output without its last newline. A failure is a Refusal with git's own reason. */
export async function git(cwd: string, args: readonly string[], options?: GitOptions): Promise<string> {
  const { ok, stdout, stderr } = await tryGit(cwd, args, options);
  if (!ok) throw new Refusal(error("git_failed", `git ${args.join(" ")} failed: ${stderr}`));
  return stdout.toString(options?.encoding).replace(/\n$/, "");
}

/** Git finishes this even if we are killed. Killed with us, it would leave a lock that blocks the ref for good. */
export async function updateRef(cwd: string, args: readonly string[]): Promise<void> {
  await git(cwd, ["update-ref", ...args], { detached: true });
}

/** What git prints, which is nothing where it fails. */
export async function answerOf(cwd: string, args: string[]): Promise<string> {
  return (await tryGit(cwd, args)).stdout.toString().trim();
}

/** The commit that a revision names, if it names one. */
export async function resolveCommit(cwd: string, revision: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${revision}^{commit}`,
  ]);
  return ok ? stdout.toString().trim() : undefined;
}

export interface Repository {
  /** The top of the user's checkout. */
  top: string;
  /** From there to the project: empty, or ending in a slash. */
  prefix: string;
  gitDir: string;
  /** Holds the objects. It differs from `gitDir` in a linked worktree. */
  commonDir: string;
  objectFormat: string;
}

/** The top of the copy that holds the project's `folder`. */
export function topOf(folder: string, { prefix }: Pick<Repository, "prefix">): string {
  return path.resolve(folder, path.relative(`/${prefix}`, "/"));
}

export async function locateRepository(root: string): Promise<Repository> {
  const lines = (await git(root, whereabouts)).split("\n");
  const [top = root, prefix = "", gitDir = "", commonDir = "", objectFormat = ""] = lines;
  return { top, prefix, gitDir, commonDir, objectFormat };
}

/** Settings that would tie a private index to the user's own checkout, leave files beside it, or hide an edit. */
const detached = [
  ...["sparseCheckout", "splitIndex", "fsmonitor", "untrackedCache", "ignoreStat", "safecrlf"].map(
    (name) => `${name}=false`,
  ),
  "trustctime=true",
  "checkStat=default",
].flatMap((setting) => ["-c", `core.${setting}`]);

/**
 * Git in `folder`, which stands for the project, with the user's objects and settings but an index of its own.
 * A copy's own .git is never consulted: tests can write to it.
 */
export function gitOver({ gitDir, prefix }: Repository, folder: string, index: string, options: GitOptions = {}) {
  const workTree = topOf(folder, { prefix });
  const env = { ...options.env, GIT_DIR: gitDir, GIT_WORK_TREE: workTree, GIT_INDEX_FILE: index };
  return (args: string[], paths?: string[]): Promise<string> =>
    git(folder, [...detached, ...args], { ...options, env, input: paths?.map((file) => `${file}\0`).join("") });
}

/** The entries of git's `-z` output. */
export function entriesOf(output: string): string[] {
  return output.split("\0").filter((entry) => entry !== "");
}
