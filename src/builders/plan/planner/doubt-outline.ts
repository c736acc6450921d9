import { findImports } from "../../../engine/find-imports.js";
import { resolveImport } from "../../../engine/resolve-import.js";
import { mentions } from "./called-in.js";
import { dialectOf } from "./dialect-of.js";
import type { MendedOutline, Source } from "./mend-outline.js";
import { namedNewSources } from "./named-sources.js";
import { isIndex } from "./nearest-test.js";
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
    ...(planning.smallBuilder ? [] : sources.flatMap((source) => forgottenIndex(planning, source, planned))),
    ...forgotten.map((file) => `The sprint names ${file}, which does not exist and is not in "files".`),
    ...nameless.map(({ path }) => `${path} has no "exports". Give each as a name with its parameters.`),
  ];
}

/** An index that passes a file's names on one by one does not pass on a new one. */
function forgottenIndex({ files }: Planning, { path, names }: Source, planned: string[]): string[] {
  const old = files.get(path);
  const added = old ? names.filter((name) => !name.startsWith("_") && !mentions(old.text, name)) : [];
  if (added.length === 0) return [];
  const index = [...files.values()].find(
    (file) =>
      isIndex(file.path) &&
      !file.isTest &&
      !planned.includes(file.path) &&
      findImports(file.path, file.text).some(
        (imported) => imported.names.length > 0 && resolveImport(file.path, imported.module, files) === path,
      ),
  );
  return index ? [`${index.path} lists the public names of ${path}. Add it to "files" if ${added[0]} is one.`] : [];
}
