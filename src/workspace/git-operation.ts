import { existsSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import { locateRepository, resolveCommit } from "./git.js";

/** Each with what git keeps meanwhile: a ref or a file. A rebase comes first, since it merges and picks on its way. */
const operations = [
  { name: "am", file: "rebase-apply/applying" },
  { name: "rebase", file: "rebase-apply" },
  { name: "rebase", file: "rebase-merge" },
  { name: "merge", file: "MERGE_HEAD" },
  { name: "revert", ref: "REVERT_HEAD" },
  { name: "cherry-pick", ref: "CHERRY_PICK_HEAD" },
  { name: "cherry-pick", file: "sequencer", what: "cherry-pick or revert of several commits" },
  { name: "bisect", file: "BISECT_LOG", end: "git bisect reset" },
];

/** In the middle of an operation, HEAD is not the person's branch, and what is added there may be dropped at its end. */
export async function refuseMidOperation(root: string): Promise<void> {
  const { gitDir } = await locateRepository(root);
  for (const { name, file, ref = "", what = name, end = `git ${name} --abort` } of operations) {
    if (!(file ? existsSync(path.join(gitDir, file)) : await resolveCommit(root, ref))) continue;
    const code = name === "merge" ? "merge_in_progress" : "operation_in_progress";
    throw new Refusal(error(code, `a git ${what} is in progress`, { fix: `finish it first, or end it with: ${end}` }));
  }
}
