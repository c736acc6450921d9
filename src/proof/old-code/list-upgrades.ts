import path from "node:path";
import { languages } from "../../languages/index.js";
import type { Change } from "../../workspace/list-changes.js";

const pins = languages.flatMap((language) => language.pins);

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
