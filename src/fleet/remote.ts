import * as z from "zod/mini";
import { error, Refusal } from "../formats/diagnostic.js";
import { commitTree } from "../workspace/commit-tree.js";
import { git, tryGit } from "../workspace/git.js";

/** With no `from` the ref must not exist yet, and with no `to` it is deleted. */
export interface Move {
  ref: string;
  from: string | undefined;
  to: string | undefined;
}

/** The git remote that a fleet shares. It keeps no local ref, so any number of calls may run side by side. */
export class Remote {
  private readonly fetched = new Map<string, string>();

  constructor(
    private readonly root: string,
    readonly name: string,
  ) {}

  /** The commits of those refs that exist. A pattern may end in `*`. */
  async list(patterns: string[]): Promise<Map<string, string>> {
    const listing = await this.talk(["ls-remote", "--refs"], patterns);
    return new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, commit = "", ref = ""]) => [ref, commit]));
  }

  /** The same, with those commits fetched. A ref only ever moves forward, so a later fetch brings them too. */
  async fetch(patterns: string[]): Promise<Map<string, string>> {
    const refs = await this.list(patterns);
    const moved = [...refs].filter(([ref, commit]) => this.fetched.get(ref) !== commit);
    if (moved.length === 0) return refs;
    const known = ["HEAD", ...moved.flatMap(([ref]) => this.fetched.get(ref) ?? [])];
    const quietly = ["--no-tags", "--no-write-fetch-head", "--refmap=", "--no-auto-gc", "--no-recurse-submodules"];
    const flags = [...quietly, ...known.map((commit) => `--negotiation-tip=${commit}`)];
    try {
      await this.talk(
        ["fetch", ...flags],
        moved.map(([ref]) => ref),
      );
    } catch (thrown) {
      // Perhaps git has since collected one of the commits that we took for known.
      this.fetched.clear();
      throw thrown;
    }
    for (const [ref, commit] of moved) this.fetched.set(ref, commit);
    return refs;
  }

  /** Makes all the moves or none, and none unless each ref is still where it is said to be. */
  async push(moves: Move[], { hooks = false } = {}): Promise<void> {
    const leases = moves.map(({ ref, from = "" }) => `--force-with-lease=${ref}:${from}`);
    const flags = ["--atomic", "--no-follow-tags", "--no-recurse-submodules", hooks ? "--verify" : "--no-verify"];
    await this.talk(
      ["push", "--quiet", ...flags, ...leases],
      moves.map(({ ref, to = "" }) => `${to}:${ref}`),
    );
  }

  private async talk(command: string[], refs: string[]): Promise<string> {
    // Killed with us, a git that serves a local remote would leave its refs locked.
    const detached = command[0] === "push";
    const { ok, stdout, stderr } = await tryGit(this.root, [...command, "--", this.name, ...refs], { detached });
    if (ok) return stdout.toString();
    const fix = "name a git remote that this machine can push to, with --remote";
    throw new Refusal(error("remote_failed", `git ${command[0]} failed: ${stderr}`, { fix }));
  }
}

/** Of orders and states. Readers keep opening each earlier version. */
const version = 1;
const file = "fleet.json";

/** A commit that holds a document and, so that it travels too, a tree that the document names. */
export async function storeDocument(root: string, document: object, parent: string, work?: string): Promise<string> {
  const input = JSON.stringify({ version, ...document });
  const blob = await git(root, ["hash-object", "-w", "--stdin"], { input });
  const entries = `100644 blob ${blob}\t${file}\n${work ? `040000 tree ${work}\twork\n` : ""}`;
  return commitTree(root, await git(root, ["mktree"], { input: entries }), parent, "The state of a fleet's run\n", {
    sign: false,
  });
}

export async function loadDocument<Value>(root: string, commit: string, schema: z.ZodMiniType<Value>): Promise<Value> {
  const text = await git(root, ["cat-file", "blob", `${commit}:${file}`]);
  try {
    const value: unknown = JSON.parse(text);
    z.object({ version: z.literal(version) }).parse(value);
    return schema.parse(value);
  } catch {
    const fix = "run the same version of specproof on the client and on every worker";
    throw new Refusal(error("unreadable_fleet_state", `cannot read ${file} in commit ${commit}`, { fix }));
  }
}
