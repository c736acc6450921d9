import { isTestFile } from "../../../proof/is-test-file.js";
import { codeFile } from "./map-repository.js";
import type { Planning } from "./planning.js";

/** Products whose names look like files. */
const notFiles = /^(?:node|next|nuxt|vue|react|express|three|d3|chart)\.js$/i;

/** The source files that the sprint's own words name, whether or not they exist yet. */
function namedSources({ task }: Pick<Planning, "task">): string[] {
  const words = task.split(/[^\w./-]+/).map((word) => word.replace(/^\.\/|\.$/g, ""));
  return [...new Set(words)].filter(
    (word) => /^\w/.test(word) && codeFile.test(word) && !isTestFile(word) && !notFiles.test(word),
  );
}

/** Those of them that the sprint has to create. A bare name that some folder already holds is not one. */
export function namedNewSources(planning: Pick<Planning, "task" | "files">): string[] {
  const existing = [...planning.files.keys()];
  return namedSources(planning).filter((name) => !existing.some((file) => file === name || file.endsWith(`/${name}`)));
}
