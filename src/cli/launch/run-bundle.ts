import { readFileSync } from "node:fs";
import path from "node:path";
import { Script } from "node:vm";
import { openCodeCache } from "./open-code-cache.js";

/** Slow to load, and imported by modules whose other exports are all that a quick command needs. */
const seldomUsed = ["node:child_process", "node:crypto", "node:fs/promises", "node:timers/promises"];

/** Runs one of dist/quick/, a function in ASCII, from the code that V8 compiled on an earlier run if there is any. */
export function runBundle(file: string): void {
  // Before the source is read: if an upgrade comes between the two, the code is saved under a name that is past use.
  const cache = openCodeCache(file);
  const script = new Script(readFileSync(file, "latin1"), { filename: file, cachedData: cache?.code });
  // V8 compiles a function when it is first called, so there is most to save at the end.
  if (cache?.isDue || script.cachedDataRejected) process.once("exit", () => cache?.save(script.createCachedData()));
  script.runInThisContext()(requireLazily, file, path.dirname(file));
}

function requireLazily(name: string): unknown {
  return seldomUsed.includes(name) ? new Proxy({}, { get: (_, key) => require(name)[key] }) : require(name);
}
