import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { findProgram, foldersOnPath } from "../../workspace/find-program.js";
import { namesIn } from "../../workspace/lock.js";
import type { ServiceKind } from "./service-kind.js";

/** The server on PATH, or else the newest that a package has put elsewhere. */
export function findServer({ programs, folders }: ServiceKind): string | undefined {
  const found = findProgram(programs, [...foldersOnPath(), ...folders.flatMap(versionsOf)]);
  if (found === undefined) return undefined;
  // Its helpers lie beside the real file. But Redis is one program under several names, and acts by the one it is given.
  const real = realpathSync(found);
  return path.basename(real) === path.basename(found) ? real : found;
}

/** What a sandbox must show for the program to run: where it was installed, unless more of the user's lies there. */
export function installationOf(program: string): string[] {
  const prefix = path.join(realpathSync(program), "../..");
  const isShared = path.join(homedir(), ".local/").startsWith(path.join(prefix, "/"));
  return [program, isShared ? realpathSync(program) : prefix];
}

function versionsOf(pattern: string): string[] {
  const [, parent = "", start = "", rest] = /^(.*)\/([^/]*)\*(.*)$/.exec(pattern) ?? [];
  if (rest === undefined) return [pattern];
  return namesIn(parent)
    .filter((name) => name.startsWith(start))
    .sort((a, b) => Number(/\d+/.exec(b) ?? 0) - Number(/\d+/.exec(a) ?? 0))
    .map((name) => `${parent}/${name}${rest}`);
}
