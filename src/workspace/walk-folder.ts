import { readdirSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { bookkeeping } from "./project-path.js";

const toolFolders: readonly string[] = [...bookkeeping, ".kittify"];

/** Every file below a folder, in order, leaving out dependencies and other tools' hidden folders. */
export function* walkFolder(
  folder: string,
  onUnreadable: (folder: string, thrown: unknown) => void,
  seen = new Set<string>(),
): Generator<string> {
  try {
    if (seen.size === seen.add(realpathSync(folder)).size) return;
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const file = path.join(folder, entry.name);
      if (toolFolders.includes(entry.name) && statSync(file, { throwIfNoEntry: false })?.isDirectory()) {
        yield* walkFolder(file, onUnreadable, seen);
      } else if (!entry.name.startsWith(".") && entry.name !== "node_modules") {
        yield* entry.isDirectory() ? walkFolder(file, onUnreadable, seen) : [file];
      }
    }
  } catch (thrown) {
    onUnreadable(folder, thrown);
  }
}
