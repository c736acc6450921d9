import { cpSync, existsSync, lstatSync, mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { projectCacheFolder } from "../workspace/cache-folder.js";
import { listSecretFiles } from "../workspace/find-secrets.js";
import { tryGit } from "../workspace/git.js";
import { isProtected } from "../workspace/guarded-paths.js";
import type { Site } from "./provision.js";
import type { SandboxOptions } from "./sandbox/sandbox.js";

/** Where the protected files of a project lie. */
const parents = [".", ".bober", ".vscode", ".github"];

/** The user's own folder as a sandbox shows it: writable but for its protected files, and with no secret to read. */
export async function viewInPlace(
  { root, allowRead = [] }: Site,
  blank: string,
): Promise<Required<Pick<SandboxOptions, "reads" | "writes" | "covers">>> {
  const { ok, stdout } = await tryGit(root, ["rev-parse", "--show-toplevel"]).catch(() => ({ ok: false, stdout: "" }));
  const found = stdout.toString().trim();
  const top = ok && found !== homedir() ? found : root;
  const readOnly = findProtected(root)
    .map((name) => path.join(root, name))
    .filter(existsSync);
  // A folder that is a mount point cannot be renamed to make room for another.
  const pinned = readOnly.map((file) => path.dirname(file)).filter((folder) => realpathSync(folder) === folder);
  const allowed = allowRead.map((file) => path.resolve(root, file));
  const secrets = [...(await listSecretFiles(top)), path.join(top, ".git/config")].filter(
    (file) => !allowed.includes(file) && lstatSync(file, { throwIfNoEntry: false })?.isFile(),
  );
  return {
    reads: [top],
    writes: [...new Set([root, ...pinned])],
    covers: [
      ...readOnly
        .map((file) => realpathSync(file))
        .flatMap((file) => (file.startsWith(top) ? { file, source: file } : [])),
      ...secrets.map((file) => ({ file, source: blank })),
    ],
  };
}

/**
 * A sandbox cannot mount a file that is not there, so a protected one that appears is moved out afterwards, by the
 * function that this gives. It is kept, since the user may have made it meanwhile.
 */
export function guardInPlace({ root, onNotice }: Site): () => void {
  const before = new Set(findProtected(root));
  return () => {
    for (const file of findProtected(root).filter((one) => !before.has(one))) {
      const kept = path.join(mkdtempSync(projectCacheFolder(root, "refused") + path.sep), path.basename(file));
      cpSync(path.join(root, file), kept, { recursive: true, verbatimSymlinks: true });
      rmSync(path.join(root, file), { recursive: true });
      onNotice?.(`${file} appeared while a gate ran. No gate may create it, so it was moved to ${kept}`);
    }
  };
}

function findProtected(root: string): string[] {
  return parents
    .filter((parent) => lstatSync(path.join(root, parent), { throwIfNoEntry: false })?.isDirectory())
    .flatMap((parent) => readdirSync(path.join(root, parent)).map((name) => path.posix.join(parent, name)))
    .filter(isProtected);
}
