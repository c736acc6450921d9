import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hashOf } from "../formats/hash-of.js";
import { errorCode } from "./project-path.js";

const locksFolder = ".rstack/locks";
let claims = 0;

export type Lock = { release(): void } | { heldBy: number };

/**
 * Takes a lock that dies with its process, so that a killed run resumes at once. Each claimant adds a file
 * and then looks for others; of two that collide both step back, and one wins the next round.
 */
export async function takeLock(root: string, name: string): Promise<Lock> {
  const folder = path.join(root, locksFolder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, ".gitignore"), "*\n");
  const claim = [keyOf(name), process.pid, birthOf(process.pid), claims++].join("_");
  const release = (): void => rmSync(path.join(folder, claim), { force: true });
  for (let round = 1; ; round++) {
    writeFileSync(path.join(folder, claim), "");
    const others = claimsOn(root, name).filter(({ file }) => file !== claim);
    for (const { file, alive } of others) if (!alive) rmSync(path.join(folder, file), { force: true });
    const holder = others.find(({ alive }) => alive);
    if (!holder) return { release };
    release();
    if (round === 5) return { heldBy: holder.pid };
    await sleep(Math.random() * 50);
  }
}

export function isLocked(root: string, name: string): boolean {
  return claimsOn(root, name).some(({ alive }) => alive);
}

const keyOf = (name: string): string => hashOf(name).slice(0, 16);

function claimsOn(root: string, name: string): { file: string; pid: number; alive: boolean }[] {
  const folder = path.join(root, locksFolder);
  const key = keyOf(name);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((file) => file.startsWith(key))
    .map((file) => {
      const [, pid, birth] = file.split("_");
      return { file, pid: Number(pid), alive: birthOf(Number(pid)) === birth };
    });
}

/** Tells a process from a later one with the same id, where the system can. Undefined when it is dead. */
function birthOf(pid: number): string | undefined {
  try {
    if (process.platform !== "linux") return process.kill(pid, 0) && "alive";
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch (thrown) {
    return errorCode(thrown) === "EPERM" ? "alive" : undefined;
  }
}
