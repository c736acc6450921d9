import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { hashOf } from "../../formats/hash-of.js";
import { entriesOf, git } from "../../workspace/git.js";
import { bookkeeping } from "../../workspace/project-path.js";
import { generatedFolders } from "../../workspace/snapshot-tree.js";

const status = ["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall"];
const leftOut = [
  ...bookkeeping.map((folder) => `:(exclude,literal)${folder}`),
  ...generatedFolders.map((folder) => `:(top,exclude,glob)**/${folder}/**`),
];
/** How many fields precede the path in each kind of entry: untracked, changed and unmerged. */
const fieldsBeforePath: Record<string, number> = { "?": 1, "1": 8, u: 10 };

/** Differs after any commit or edit, for the price of one git call. Undefined outside a repository. */
export async function fingerprintFiles(root: string): Promise<string | undefined> {
  const top = topOf(root);
  if (top === undefined) return undefined;
  // The packages beside the project count too, but not a whole home folder.
  const listing = await git(root, [...status, "--", top === homedir() ? "." : ":/", ...leftOut]);
  // Git lists a modified file in the same way after a further edit.
  const stamps = entriesOf(listing).flatMap((entry) => {
    const skipped = fieldsBeforePath[entry.charAt(0)];
    return skipped ? [stampOf(path.join(top, entry.split(" ").slice(skipped).join(" ")))] : [];
  });
  return hashOf([listing, ...stamps].join("\0"));
}

function topOf(folder: string): string | undefined {
  if (existsSync(path.join(folder, ".git"))) return folder;
  return folder === path.dirname(folder) ? undefined : topOf(path.dirname(folder));
}

function stampOf(file: string): string {
  try {
    const { size, mtimeNs, ctimeNs } = lstatSync(file, { bigint: true });
    return `${size} ${mtimeNs} ${ctimeNs}`;
  } catch {
    return "gone";
  }
}
