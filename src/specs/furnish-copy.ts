import { existsSync } from "node:fs";
import path from "node:path";
import picomatch from "picomatch";
import type { SprintCopy } from "../builders/builder.js";
import { readRules } from "../proof/gates/read-rules.js";
import { carryFiles } from "../workspace/carry-files.js";
import { git } from "../workspace/git.js";
import { isProtected } from "../workspace/guarded-paths.js";
import { ignoredByBase } from "../workspace/list-needed-files.js";
import { entriesOf, locateRepository } from "../workspace/locate-repository.js";
import { relativePath } from "../workspace/project-path.js";
import { snapshotTree } from "../workspace/snapshot-tree.js";
import { listSome } from "./check-readiness.js";
import type { SpecRun } from "./spec-run.js";

/** A sprint's copy as its builder gets it. */
export async function sprintCopyAt({ root, gates }: SpecRun, folder: string, start: string): Promise<SprintCopy> {
  const [repository, { carry }, listing] = await Promise.all([
    locateRepository(root),
    readRules(root, start),
    git(root, ["ls-tree", "-r", "-z", "--full-tree", start]),
  ]);
  const copyTop = path.resolve(folder, path.relative(repository.prefix || ".", "."));
  const furnish = (): Promise<void> =>
    carryFiles({ root, repository, copyTop, entries: entriesOf(listing), base: start, carry, dependencies: true });

  const carried = carry.map((entry) => relativePath(root, entry)).flatMap((file) => [file, `${file}/**`]);
  const isCarried = picomatch(carried, { dot: true });
  let announced = "";

  /** What no plan may write does not land from any builder, and nor do the user's own carried files. */
  async function snapshot(): Promise<string> {
    const tree = await snapshotTree(root, { folder, base: start });
    const changed = async (...flags: string[]): Promise<string[]> =>
      entriesOf(await git(root, ["diff-tree", "-r", "-z", "--name-only", "--relative", ...flags, start, tree]));
    const guarded = (await changed()).filter(isProtected);
    const added = await changed("--diff-filter=A");
    // A builder may have taken a carried file out of .gitignore.
    const usersToo = added.filter((file) => existsSync(path.join(root, file))).map((file) => repository.prefix + file);
    const usersOwn = (await ignoredByBase(repository, start, usersToo)).map((file) =>
      file.slice(repository.prefix.length),
    );
    const ignore = [...guarded, ...usersOwn, ...added.filter((file) => isCarried(file))];
    if (guarded.length > 0 && `${guarded}` !== announced)
      gates.onNotice?.(`a builder may not change these files, so they are left as they were: ${listSome(guarded)}`);
    announced = `${guarded}`;
    return ignore.length === 0 ? tree : snapshotTree(root, { folder, base: start, ignore });
  }
  return { root, folder, start, furnish, snapshot };
}
