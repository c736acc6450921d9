import { error, Refusal } from "../formats/diagnostic.js";
import { isAncestor } from "../workspace/commit-tree.js";
import { git, resolveCommit, updateRef } from "../workspace/git.js";
import { branchOf } from "./landed-sprints.js";

/** The branch that a spec's sprints land on. Its ref is created, or moved, only by a landing. */
export class SpecBranch {
  private constructor(
    private readonly root: string,
    readonly name: string,
    /** The commit that the next sprint lands on. */
    public tip: string,
    /** Where the ref is, so that a move by anyone else is noticed. */
    private stored: string | undefined,
  ) {}

  /** Sprints carry on from the branch, or from HEAD when that already holds all of it or the run starts over. */
  static async open(root: string, specId: string, { fromHead }: { fromHead: boolean }): Promise<SpecBranch> {
    const name = branchOf(specId);
    const [head, stored] = await Promise.all([resolveCommit(root, "HEAD"), resolveCommit(root, `refs/heads/${name}`)]);
    if (head === undefined) {
      const fix = "run: git init && git add -A && git commit -m 'Start'";
      throw new Refusal(
        error("no_commit", "a spec's sprints start from a git commit, and this project has none", { fix }),
      );
    }
    const tip = stored === undefined || fromHead || (await isAncestor(root, stored, head)) ? head : stored;
    return new SpecBranch(root, name, tip, stored);
  }

  /** Moving a branch under a checkout would make the user's files look like a revert. */
  async refuseIfCheckedOut(): Promise<void> {
    const checkouts = await git(this.root, ["worktree", "list", "--porcelain"]);
    if (!checkouts.split("\n").includes(`branch refs/heads/${this.name}`)) return;
    const message = `${this.name} is checked out, so specproof cannot move it`;
    throw new Refusal(error("branch_checked_out", message, { fix: "switch to another branch" }));
  }

  /** Takes the branch's commits off it, and returns the ref that keeps them, if there were any. */
  async shelve(): Promise<string | undefined> {
    if (this.stored === undefined || (await isAncestor(this.root, this.stored, this.tip))) return undefined;
    const ref = await this.keep(this.stored);
    await this.moveTo(this.tip);
    return ref;
  }

  /** Puts the branch on `commit` again, and returns the ref that keeps the commits that this takes off it, if any. */
  async goBack(commit: string): Promise<string | undefined> {
    this.tip = commit;
    const ref = await this.shelve();
    if (this.stored !== commit) await this.moveTo(commit);
    return ref;
  }

  /** Deletes the branch, and returns the ref that keeps its commits, if it existed. */
  async remove(): Promise<string | undefined> {
    if (this.stored === undefined) return undefined;
    await this.refuseIfCheckedOut();
    const ref = await this.keep(this.stored);
    await updateRef(this.root, ["-d", `refs/heads/${this.name}`, this.stored]);
    return ref;
  }

  /** The ref that keeps the commits that were last taken off it. */
  get shelf(): string {
    return `refs/specproof/shelved/${this.name.split("/").at(-1)}`;
  }

  private async keep(commit: string): Promise<string> {
    await updateRef(this.root, ["--create-reflog", this.shelf, commit]);
    return this.shelf;
  }

  /** Follows landings that were made elsewhere. */
  async catchUp(commit: string): Promise<void> {
    if (commit === this.stored) return;
    if (this.stored === undefined || (await isAncestor(this.root, this.stored, commit))) return this.moveTo(commit);
    const fix = `rename yours: git branch -m ${this.name} <another name>`;
    throw new Refusal(error("branch_diverged", `${this.name} has commits that the fleet's lacks`, { fix }));
  }

  async moveTo(commit: string): Promise<void> {
    await this.refuseIfCheckedOut();
    await updateRef(this.root, ["-m", "specproof", `refs/heads/${this.name}`, commit, this.stored ?? ""]);
    this.tip = this.stored = commit;
  }
}
