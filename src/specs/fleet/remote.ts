import { error, Refusal } from "../../formats/diagnostic.js";
import { tryGit } from "../../workspace/git.js";
import { branchOf } from "../landed-sprints.js";

/** A spec's refs on the remote. All but the branch exist only while an order stands. */
export function refsOf(specId: string) {
  const folder = `refs/specproof/fleet/${specId}`;
  return {
    branch: `refs/heads/${branchOf(specId)}`,
    order: `${folder}/order`,
    parcel: (sprint: string): string => `${folder}/sprints/${sprint}`,
    all: `${folder}/*`,
  };
}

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
