import path from "node:path";
import type { Change } from "../../workspace/list-changes.js";

/** For each kind of manifest or lockfile, a pattern whose two groups are a package's name and its version. */
const pins: [name: RegExp, pin: RegExp][] = [
  [/^package\.json$/, /"(?!version"|node"|npm")([^"\s]{1,214})":\s*"((?:[\^~<>=]{0,2}\d|file:|npm:|git)[^"]{0,200})"/g],
  [/^package-lock\.json$/, /"node_modules\/([^"]{1,500})":\s*\{\s*"version":\s*"([^"]{1,200})"/g],
  [/^pnpm-lock\.yaml$/, /^ {2}'?\/?(@?[\w./-]{1,214})@(\d[\w.+-]*)/gm],
  [/^yarn\.lock$/, /^"?(@?[\w./-]{1,214})@.*\r?\n {2}version:? (\S+)/gm],
  [/^(uv|poetry|Cargo)\.lock$/, /^name = "([^"\n]+)"\r?\nversion = "([^"\n]+)"\r?\nsource/gm],
  [/^(pyproject\.toml|requirements.*\.txt)$/, /(?:^|["'])([\w.-]{1,214})(?:\[[\w, -]*\])? ?([<>=~!]=? ?\d[^"'\s;]*)/gm],
  [/^go\.mod$/, /^(?:require |\t)(\S+) (v\S+)/gm],
  [/^Cargo\.toml$/, /^(?!version|edition|rust-version|resolver)([\w-]+) = (?:\{ ?version = )?"([\^~=]?\d[^"\n]*)"/gm],
];

/** The dependencies that the base had, and that the change wants in another version. */
export function listUpgrades(changes: readonly Change[]): string[] {
  const names = changes.flatMap(({ file, before = "", after = "" }) => {
    const pin = pins.find(([name]) => name.test(path.posix.basename(file)))?.[1];
    if (!pin) return [];
    const now = [...after.matchAll(pin)];
    const present = new Set(now.map(([, name]) => name));
    const kept = new Set(now.map(([, name, version]) => `${name} ${version}`));
    return [...before.matchAll(pin)].flatMap(([, name = "", version]) =>
      present.has(name) && !kept.has(`${name} ${version}`) ? name : [],
    );
  });
  return [...new Set(names)];
}
