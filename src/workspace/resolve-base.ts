import { error, Refusal } from "../formats/diagnostic.js";
import { git, resolveCommit, tryGit } from "./git.js";
import { snapshotTree } from "./snapshot-tree.js";

export interface Base {
  /** A commit, or a tree. */
  id: string;
  /** How it was chosen, such as "where this branch left main". */
  chosen: string;
}

const usualBranches = ["main", "master", "trunk"];

/**
 * What a change is compared with. A branch stands for the point where HEAD left it, so that others' later commits are
 * not taken for this change; any other revision, a tree included, is taken as it is.
 */
export async function resolveBase(root: string, given?: string): Promise<Base> {
  const { ok, stderr } = await tryGit(root, ["rev-parse", "--show-toplevel"]);
  if (!ok) {
    const fix = "run it in a git repository, or start one with: git init";
    throw new Refusal(error("not_a_repository", `a change is read from git, which says: ${stderr}`, { fix }));
  }
  return given === undefined ? defaultBase(root) : givenBase(root, given);
}

async function givenBase(root: string, given: string): Promise<Base> {
  const parse = (...args: string[]) => ask(root, "rev-parse", "--verify", "--quiet", ...args);
  const id = (await resolveCommit(root, given)) ?? (await parse("--end-of-options", `${given}^{tree}`));
  if (id === undefined) {
    if (await isShallow(root)) throw shallowRefusal(`does not have ${given}`);
    const remote = (await resolveCommit(root, `origin/${given}`)) && `use --base origin/${given}`;
    const fix = remote || "name a branch, a tag or a commit";
    throw new Refusal(error("unknown_base", `there is no revision ${given}`, { fix }));
  }
  const isBranch = /^refs\/(heads|remotes)\//.test((await parse("--symbolic-full-name", given)) ?? "");
  const fork = isBranch ? await ask(root, "merge-base", "HEAD", id) : id;
  if (fork === undefined && (await isShallow(root))) throw shallowRefusal(`does not show where HEAD left ${given}`);
  return fork && fork !== id ? { id: fork, chosen: `where this branch left ${given}` } : { id, chosen: given };
}

async function defaultBase(root: string): Promise<Base> {
  const head = await resolveCommit(root, "HEAD");
  if (head === undefined) {
    return { id: await git(root, ["mktree"]), chosen: "the empty tree, since nothing is committed" };
  }
  const branch = await defaultBranch(root);
  const fork = branch && (await ask(root, "merge-base", head, ...branch.refs));
  if (branch && fork && fork !== head) return { id: fork, chosen: `where this branch left ${branch.name}` };
  // A shallow clone's lone branch passes for the default one, so with nothing uncommitted the change is out of sight.
  if ((await isShallow(root)) && (!fork || !(await ask(root, "status", "--porcelain", "--", ":/", ":!.rstack")))) {
    throw shallowRefusal("does not show where HEAD left the default branch");
  }
  return { id: head, chosen: "HEAD" };
}

/** With its local and remote refs, since either may be the further along. */
export async function defaultBranch(root: string): Promise<{ name: string; refs: string[] } | undefined> {
  const [listed = "", remoteHead, configured] = await Promise.all([
    ask(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes/origin", "refs/remotes/upstream"),
    ask(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"),
    ask(root, "config", "init.defaultBranch"),
  ]);
  const existing = new Set(listed.split("\n"));
  return [remoteHead?.replace(/^origin\//, "") ?? [], usualBranches, configured ?? []]
    .flat()
    .map((name) => {
      const refs = ["heads", "remotes/origin", "remotes/upstream"].map((place) => `refs/${place}/${name}`);
      return { name, refs: refs.filter((ref) => existing.has(ref)) };
    })
    .find(({ refs }) => refs.length > 0);
}

async function isShallow(root: string): Promise<boolean> {
  return (await ask(root, "rev-parse", "--is-shallow-repository")) === "true";
}

function shallowRefusal(lack: string): Refusal {
  const fix = 'git fetch --unshallow origin "+refs/heads/*:refs/remotes/origin/*"';
  return new Refusal(error("shallow_clone", `this clone is shallow, and ${lack}`, { fix }));
}

async function ask(root: string, ...args: string[]): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(root, args);
  return (ok && stdout.toString().trim()) || undefined;
}

/** The tree of the checkout's files as they are now, but for those to `ignore`, which are as last committed. */
export async function snapshotCheckout(root: string, ignore: string[] = []): Promise<string> {
  return snapshotTree(root, { ignore, base: (await resolveCommit(root, "HEAD")) ?? (await resolveBase(root)).id });
}
