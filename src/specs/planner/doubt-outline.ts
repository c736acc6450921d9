import { dialectOf } from "./dialect-of.js";
import { calledIn, type MendedOutline } from "./mend-outline.js";
import { namedNewSources } from "./named-sources.js";
import type { Planning } from "./planning.js";

/** Where an outline seems to miss the sprint. These are guesses, so the planner hears them once and then decides. */
export function doubtOutline({ task, files, sprint }: Planning, { sources }: MendedOutline): string[] {
  const planned = sources.map(({ path }) => path);
  const forgotten = namedNewSources({ task, files }).filter(
    (file) => !planned.some((path) => `/${path}`.endsWith(`/${file}`)),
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
