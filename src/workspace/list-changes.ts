import { entriesOf, git, tryGit } from "./git.js";
import { bookkeeping } from "./project-path.js";

/** One file that differs. A text is absent where the file is, or where it is a link, binary or very large. */
export interface Change {
  file: string;
  status: "added" | "modified" | "deleted";
  isLink: boolean;
  before?: string;
  after?: string;
}

const maxTextBytes = 2 * 1024 * 1024;

export function isBookkeeping(file: string): boolean {
  return bookkeeping.some((folder) => file.startsWith(`${folder}/`));
}

/** How the project differs between two revisions, bookkeeping aside. A move is a deletion and an addition. */
export async function listChanges(root: string, base: string, tree: string): Promise<Change[]> {
  const fields = entriesOf(await git(root, ["diff-tree", "-r", "-z", "--no-renames", "--relative", base, tree, "--"]));
  const entries = fields.flatMap((field, index) => {
    const file = fields[index + 1];
    if (index % 2 === 1 || file === undefined || isBookkeeping(file)) return [];
    const [oldMode, newMode, oldId = "", newId = "", letter] = field.slice(1).split(" ");
    const idOfFile = (mode: string | undefined, id: string) => (mode?.startsWith("100") ? id : "");
    return { file, letter, isLink: newMode === "120000", ids: [idOfFile(oldMode, oldId), idOfFile(newMode, newId)] };
  });
  const texts = await readTexts(root, entries.flatMap(({ ids }) => ids).filter(Boolean));
  return entries.map(({ file, letter, isLink, ids }) => {
    const [before, after] = ids.map((id) => texts.get(id));
    return { file, status: letter === "A" ? "added" : letter === "D" ? "deleted" : "modified", isLink, before, after };
  });
}

/** The files of the repository that differ outside the project, such as those of a monorepo's other packages. */
export async function listChangesBeside(root: string, base: string, tree: string): Promise<string[]> {
  return entriesOf(await git(root, ["diff-tree", "-r", "-z", "--name-only", base, tree, "--", ":/", ":(exclude)."]));
}

async function readTexts(root: string, ids: readonly string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (ids.length === 0) return texts;
  const headers = (await git(root, ["cat-file", "--batch-check"], { input: `${ids.join("\n")}\n` })).split("\n");
  const blobs = headers
    .map((header) => ({ header, id: header.split(" ")[0] ?? "", size: Number(header.split(" ")[2]) }))
    .filter(({ size }) => size <= maxTextBytes);
  const { stdout } = await tryGit(root, ["cat-file", "--batch"], { input: blobs.map(({ id }) => `${id}\n`).join("") });
  let at = 0;
  for (const { header, id, size } of blobs) {
    const start = at + header.length + 1;
    const bytes = stdout.subarray(start, start + size);
    if (!bytes.includes(0)) texts.set(id, bytes.toString());
    at = start + size + 1;
  }
  return texts;
}

/** The project's files in a commit or a tree. */
export async function listTree(root: string, revision: string): Promise<string[]> {
  return entriesOf(await git(root, ["ls-tree", "-r", "-z", "--name-only", revision]));
}
