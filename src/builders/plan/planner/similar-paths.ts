import { posix } from "node:path";
import { nearMiss } from "../../../formats/rules/suggest-choice.js";
import { importsOf, isTestFile } from "../../../languages/index.js";
import { namedNewSources } from "../../repository/describe-repository.js";
import type { SprintSurvey } from "./sprint-survey.js";

const withoutEnding = (file: string): string => (importsOf(file) ? file.replace(/\.\w+$/, "") : file);

/** Existing files that an absent path may mean: with folders added or left out, another ending or a slip, or elsewhere. */
export function similarPaths({ files }: SprintSurvey, absent: string): string[] {
  const paths = [...files.keys()].filter((file) => isTestFile(file) === isTestFile(absent));
  const [wanted, name] = [withoutEnding(absent), posix.basename(withoutEnding(absent))];
  const nameOf = (file: string): string => posix.basename(withoutEnding(file));
  const folderOf = (file: string): string => posix.dirname(file).toLowerCase();
  const kinds = [
    (file: string) => file.toLowerCase() === absent.toLowerCase(),
    (file: string) => withoutEnding(file) === wanted,
    (file: string) => file.endsWith(`/${absent}`) || absent.endsWith(`/${file}`),
    (file: string) => folderOf(file) === folderOf(absent) && nearMiss(name, [nameOf(file)]) !== undefined,
    (file: string) => nameOf(file) === name && !/^(?:index|main|__init__)$/.test(name),
  ];
  return kinds.map((kind) => paths.filter(kind).slice(0, 4)).find((found) => found.length > 0) ?? [];
}

/** For a path that must exist: itself, or the only file that it can mean. */
export function existingPath(planning: SprintSurvey, path: string): string | undefined {
  if (planning.files.has(path)) return path;
  const [only, ...others] = similarPaths(planning, path);
  return others.length === 0 ? only : undefined;
}

/** For a path that may be new: an existing file takes its place only if that declares one of `names`, or the sprint names it. */
export function intendedPath(planning: SprintSurvey, path: string, names: string[]): string {
  const meant = planning.files.get(existingPath(planning, path) ?? "");
  if (meant === undefined || namedNewSources(planning).includes(path)) return path;
  const sure =
    meant.path.toLowerCase() === path.toLowerCase() ||
    planning.task.includes(posix.basename(meant.path)) ||
    meant.symbols.some(({ name }) => names.includes(name));
  return sure ? meant.path : path;
}

export function didYouMean(candidates: string[]): string {
  return candidates.length > 0 ? ` Did you mean ${candidates.join(" or ")}?` : "";
}
