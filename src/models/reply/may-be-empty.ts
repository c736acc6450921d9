import { baseName } from "./file-label.js";

const markers = new Set(["__init__.py", "py.typed", ".gitkeep", ".keep", ".nojekyll"]);

/** Files that do their job by being there. */
export function mayBeEmpty(file: string): boolean {
  return markers.has(baseName(file));
}
