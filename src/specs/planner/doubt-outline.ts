import { isTestFile } from "../../proof/is-test-file.js";
import { dialectOf } from "./dialect-of.js";
import { codeFile } from "./map-repository.js";
import { calledIn, type MendedOutline } from "./mend-outline.js";
import type { Planning } from "./planning.js";

/** Where an outline seems to miss the sprint. These are guesses, so the planner hears them once and then decides. */
export function doubtOutline({ task, files, sprint }: Planning, { sources }: MendedOutline): string[] {
  const planned = new Set(sources.map(({ path }) => path));
  const named = task.split(/[^\w./-]+/).map((word) => word.replace(/^\.\/|\.$/g, ""));
  const forgotten = [...new Set(named)].filter(
    (file) => file.includes("/") && codeFile.test(file) && !isTestFile(file) && !files.has(file) && !planned.has(file),
  );
  const nameless = sources.filter(({ path, names }) => dialectOf(path) && !files.has(path) && names.length === 0);
  const known = new Set([
    ...sources.flatMap(({ names }) => names),
    ...[...files.values()].flatMap(({ symbols }) => symbols.map(({ name }) => name)),
  ]);
  const checked = calledIn(sprint.criteria.map(({ text }) => text).join("\n"));
  const undefinedNames = [...calledIn(sprint.description)].filter((name) => checked.has(name) && !known.has(name));
  return [
    ...undefinedNames.map((name) => `The criteria call ${name}, which does not exist and is in no "exports".`),
    ...forgotten.map((file) => `The sprint names ${file}, which does not exist and is not in "files".`),
    ...nameless.map(({ path }) => `${path} has no "exports". Give each as a name with its parameters.`),
  ];
}
