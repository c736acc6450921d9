import { rmSync } from "node:fs";
import path from "node:path";
import { entriesOf, gitOver, locateRepository } from "./git.js";
import { shownName } from "./private-index.js";
import { pathInside } from "./project-path.js";
import { withScratchFolder } from "./with-scratch-folder.js";

/** Makes these project-relative files of a copy as `tree` has them. Those that it lacks are removed. */
export async function overlayFiles(
  root: string,
  { folder, tree, files }: { folder: string; tree: string; files: string[] },
): Promise<void> {
  if (files.length === 0) return;
  const repository = await locateRepository(root);
  await withScratchFolder(async (scratch) => {
    const run = gitOver(repository, folder, path.join(scratch, "index"), { encoding: "latin1" });
    await run(["read-tree", tree]);
    const inTree = new Map(entriesOf(await run(["ls-files", "-z"])).map((name) => [shownName(name), name]));
    for (const file of files) {
      const removable = !inTree.has(file) && pathInside(folder, path.dirname(file)) !== undefined;
      if (removable) rmSync(path.join(folder, file), { recursive: true, force: true });
    }
    await run(
      ["checkout-index", "--force", "-z", "--stdin"],
      files.flatMap((file) => inTree.get(file) ?? []),
    );
  });
}
