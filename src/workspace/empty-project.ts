import { readdirSync } from "node:fs";
import { entriesOf, git, resolveCommit, tryGit } from "./git.js";
import { bookkeeping } from "./project-path.js";

/** What tools and editors leave in a folder. */
const incidental = new Set([
  ...bookkeeping,
  ...[".git", ".github", ".kittify", ".specify", ".kiro", ".claude", ".DS_Store", ".idea", ".vscode"],
]);

/** What a hosting service puts in a new repository, our settings, and papers on what is to be built. */
const paperwork = [
  /^(readme|(un)?licen[cs]e|copying)(-[\w-]+)?(\.(md|markdown|txt|rst|adoc))?$/i,
  // With no ending, these are folders of code.
  /^(agents|claude|spec|request)(-[\w-]+)?\.(md|markdown|txt|rst|adoc)$/i,
  /^(\.gitignore|\.gitattributes|specproof\.yaml|bober\.config\.json|(openapi|swagger)\.(ya?ml|json))$/,
];

const isPaperwork = (name: string): boolean => paperwork.some((pattern) => pattern.test(name));

function holdsNoProject(names: string[], besides?: string): boolean {
  return names.every((name) => incidental.has(name) || isPaperwork(name) || name.endsWith(".log") || name === besides);
}

/** `besides` is a file that does not count either, such as the spec that is being run. */
export function isEmptyProject(root: string, besides?: string): boolean {
  return holdsNoProject(readdirSync(root), besides);
}

export async function isEmptyCommit(root: string, commit: string, besides?: string): Promise<boolean> {
  return holdsNoProject(entriesOf(await git(root, ["ls-tree", "-z", "--name-only", commit])), besides);
}

/** Gives an empty project that has no commit one to start from. It holds the paperwork, which the work may then edit. */
export async function startHistory(root: string): Promise<void> {
  if ((await resolveCommit(root, "HEAD")) !== undefined) return;
  await commitFiles(root, readdirSync(root).filter(isPaperwork), "Start the project");
}

/** Commits these files and no other on the user's branch, in a new repository if there is none. */
export async function commitFiles(root: string, files: string[], message: string): Promise<void> {
  if (!(await tryGit(root, ["rev-parse", "--git-dir"])).ok) await git(root, ["init", "--quiet"]);
  if (files.length > 0) {
    await git(root, ["add", "--force", "--", ...files]);
    if ((await git(root, ["status", "--porcelain", "--", ...files])) === "") return;
  }
  const known = (await tryGit(root, ["var", "GIT_AUTHOR_IDENT"])).ok;
  const identity = known ? [] : ["-c", "user.name=specproof", "-c", "user.email=specproof@localhost"];
  await git(root, [...identity, "commit", "--quiet", "--only", "--allow-empty", "--message", message, "--", ...files]);
}
