import { dialectOf } from "./dialect-of.js";
import type { MendedOutline } from "./mend-outline.js";
import { namedNewSources } from "./named-sources.js";
import type { Planning } from "./planning.js";
import { didYouMean, similarPaths } from "./similar-paths.js";

/** Where an outline seems to miss the sprint. These are guesses, so the planner hears them once and then decides. */
export function doubtOutline(planning: Planning, { sources }: MendedOutline): string[] {
  const { task, files } = planning;
  const planned = sources.map(({ path }) => path);
  const forgotten = namedNewSources({ task, files }).filter(
    (file) => !planned.some((path) => `/${path}`.endsWith(`/${file}`)),
  );
  const nameless = sources.filter(({ path, names }) => dialectOf(path) && !files.has(path) && names.length === 0);
  const lookalikes = planned
    .filter((path) => !files.has(path) && !task.includes(path))
    .flatMap((path) => {
      const meant = didYouMean(similarPaths(planning, path));
      return meant ? `${path} does not exist.${meant} Keep the path only if it is a new file.` : [];
    });
  return [
    ...lookalikes,
    ...forgotten.map((file) => `The sprint names ${file}, which does not exist and is not in "files".`),
    ...nameless.map(({ path }) => `${path} has no "exports". Give each as a name with its parameters.`),
  ];
}
