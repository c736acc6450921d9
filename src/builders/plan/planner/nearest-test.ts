import { posix } from "node:path";
import { declares } from "../../../engine/choose-excerpts.js";
import type { MappedFile } from "./map-repository.js";
import type { Planning } from "./planning.js";

const apart = /(?:^|\/)(?:e2e|fixtures?|examples?|integration)\//;

/** The existing test that lies closest to `source`. The runner finds it, so it finds a new one made like it. */
export function nearestTest({ files }: Planning, source: string, names: RegExp): MappedFile | undefined {
  const folders = posix.dirname(source).split("/");
  const closeness = ({ path }: MappedFile): number => {
    const parts = posix.dirname(path).split("/");
    const differing = parts.findIndex((part, index) => part !== folders[index]);
    return (differing < 0 ? parts.length : differing) * 10 - parts.length - (apart.test(path) ? 100 : 0);
  };
  return [...files.values()]
    .filter(({ path, isTest }) => isTest && names.test(path))
    .sort((a, b) => closeness(b) - closeness(a))[0];
}

export const isIndex = (file: string): boolean => /^(?:index|__init__)$/.test(posix.parse(file).name);

/** The existing test file of `source`: the one that most calls its changed `functions`, else the one named after it. */
export function homeTest({ files }: Planning, source: string, functions: string[], names: RegExp): string | undefined {
  const own = files.get(source)?.text ?? "";
  // A class is named in every test of it, so it counts only when no function does.
  const changed = functions.filter((name) => declares(own, name));
  const telling = changed.some((name) => /^\p{Ll}/u.test(name))
    ? changed.filter((name) => /^\p{Ll}/u.test(name))
    : changed;
  const stem = isIndex(source) ? posix.basename(posix.dirname(source)) : posix.parse(source).name;
  const folders = new Set(source.split("/"));
  const candidates = [...files.values()]
    .filter(({ path, isTest }) => isTest && names.test(path) && !apart.test(path))
    .map(({ path, text }) => {
      const subject = posix.basename(path).replace(/^test_|(?:[._-](?:test|spec))?\.\w+$/g, "");
      const uses = (text.match(/[\w$]+/g) ?? []).filter((word) => telling.includes(word)).length;
      const isNamesake = subject === stem || telling.some((name) => subject.split(".").includes(name));
      const shared = path.split("/").filter((folder) => folders.has(folder)).length;
      return { path, uses, isNamesake, isSure: isNamesake && uses > 0, shared };
    });
  return candidates
    .filter(({ uses, isNamesake }) => uses > 0 || isNamesake)
    .sort((a, b) => +b.isSure - +a.isSure || b.uses - a.uses || b.shared - a.shared)[0]?.path;
}

/** Where tests of `source` go: beside it if `pattern` lies beside its own source, else in the pattern's folder. */
export function folderLike(pattern: MappedFile, source: string): string {
  const inTestFolder = /(?:^|\/)(?:tests?|specs?|__tests__)\//.test(pattern.path);
  return posix.dirname(inTestFolder ? pattern.path : source);
}

/** The test folder that a command such as `pytest tests/` names. */
export function folderNamedBy(command = ""): string | undefined {
  return /(?:^|[\s"'])(?:\.\/)?(tests|specs?|__tests__|test(?=\/))(?:[/\s"']|$)/.exec(command)?.[1];
}
