import { dialectOf } from "./dialect-of.js";
import type { MendedOutline } from "./mend-outline.js";
import { namedNewSources } from "./named-sources.js";
import type { Planning } from "./planning.js";

/** Where an outline seems to miss the sprint. These are guesses, so the planner hears them once and then decides. */
export function doubtOutline({ task, files }: Planning, { sources }: MendedOutline): string[] {
  const planned = sources.map(({ path }) => path);
  const forgotten = namedNewSources({ task, files }).filter(
    (file) => !planned.some((path) => `/${path}`.endsWith(`/${file}`)),
  );
  const nameless = sources.filter(({ path, names }) => dialectOf(path) && !files.has(path) && names.length === 0);
  return [
    ...forgotten.map((file) => `The sprint names ${file}, which does not exist and is not in "files".`),
    ...nameless.map(({ path }) => `${path} has no "exports". Give each as a name with its parameters.`),
  ];
}
