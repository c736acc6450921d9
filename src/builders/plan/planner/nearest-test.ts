import { posix } from "node:path";
import type { MappedFile } from "./map-repository.js";
import type { Planning } from "./planning.js";

/** The existing test that lies closest to `source`. The runner finds it, so it finds a new one made like it. */
export function nearestTest({ files }: Planning, source: string, names: RegExp): MappedFile | undefined {
  const folders = posix.dirname(source).split("/");
  const closeness = ({ path }: MappedFile): number => {
    const parts = posix.dirname(path).split("/");
    const differing = parts.findIndex((part, index) => part !== folders[index]);
    const apart = /(?:^|\/)(?:e2e|fixtures?|examples?|integration)\//.test(path) ? 100 : 0;
    return (differing < 0 ? parts.length : differing) * 10 - parts.length - apart;
  };
  return [...files.values()]
    .filter(({ path, isTest }) => isTest && names.test(path))
    .sort((a, b) => closeness(b) - closeness(a))[0];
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
