import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { error, Refusal } from "../formats/diagnostic.js";
import { hashOf } from "../formats/hash-of.js";
import { errorCode } from "./project-path.js";

const locksFolder = ".rstack/locks";
const fileLockFolder = ".rstack/writing";
const patienceMilliseconds = 30_000;
const lockedRoots = new Set<string>();
let claims = 0;

type Lock = { release(): void } | { heldBy: number };

/**
 * The one lock around every read-modify-write of a project's shared files. It waits its turn, and may be nested.
 * `work` must be short and synchronous, and must itself read what it changes.
 */
export function withFileLock<Result>(root: string, work: () => Result): Result {
  if (lockedRoots.has(root)) return work();
  // The claim is an empty folder, which git never sees, and it leaves nothing behind.
  const folder = path.join(root, fileLockFolder);
  const claim = path.join(folder, newClaim("files"));
  const deadline = Date.now() + patienceMilliseconds;
  let madeParent = false;
  try {
    for (;;) {
      madeParent = despiteRemovals(() => mkdirSync(claim, { recursive: true })) === path.dirname(folder) || madeParent;
      const rival = rivalOf(claim, "files");
      if (rival === undefined) break;
      removeIfEmpty(claim);
      if (Date.now() > deadline) {
        const fix = "wait for it to end, or stop it, and run this again";
        throw new Refusal(error("busy", `process ${rival} is still writing this project's files`, { fix }));
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.random() * 25);
    }
    lockedRoots.add(root);
    return work();
  } finally {
    lockedRoots.delete(root);
    for (const made of [claim, folder, ...(madeParent ? [path.dirname(folder)] : [])]) removeIfEmpty(made);
  }
}

/** Takes a lock for a long job, such as a run, or says who has it. It dies with its process, so a killed run resumes at once. */
export async function takeLock(root: string, name: string): Promise<Lock> {
  const folder = path.join(root, locksFolder);
  mkdirSync(folder, { recursive: true });
  writeFileSync(path.join(folder, ".gitignore"), "*\n");
  const claim = path.join(folder, newClaim(name));
  const release = (): void => rmSync(claim, { force: true });
  for (let round = 1; ; round++) {
    writeFileSync(claim, "");
    const rival = rivalOf(claim, name);
    if (rival === undefined) return { release };
    release();
    if (round === 5) return { heldBy: rival };
    await sleep(Math.random() * 50);
  }
}

export function isLocked(root: string, name: string): boolean {
  return claimsOn(path.join(root, locksFolder), name).some(({ alive }) => alive);
}

/** Tells other processes what this one now does under a lock that it holds. The note dies with the lock. */
export function noteOnLock(root: string, name: string, note: string): void {
  for (const { file, pid, alive } of claimsOn(path.join(root, locksFolder), name))
    if (alive && pid === process.pid) appendFileSync(file, `${note}\n`);
}

/** The last whole note on each lock whose process lives. */
export function readLockNotes(root: string): string[] {
  return claimsOn(path.join(root, locksFolder)).flatMap(({ file, alive }) => {
    try {
      return (alive && readFileSync(file, "utf8").split("\n").at(-2)) || [];
    } catch (thrown) {
      if (errorCode(thrown) === "ENOENT") return [];
      throw thrown;
    }
  });
}

export function isAlive(pid: number): boolean {
  return birthOf(pid) !== undefined;
}

/** False when the folder holds something, which may be another process's. */
export function removeIfEmpty(folder: string | Buffer): boolean {
  try {
    rmdirSync(folder);
    return true;
  } catch (thrown) {
    return errorCode(thrown) === "ENOENT";
  }
}

/** Tries again where another process has just removed, as empty, a folder that `create` makes and fills. */
export function despiteRemovals<Result>(create: () => Result): Result {
  for (let round = 1; ; round++) {
    try {
      return create();
    } catch (thrown) {
      if (errorCode(thrown) !== "ENOENT" || round === 100) throw thrown;
    }
  }
}

const keyOf = (name: string): string => hashOf(name).slice(0, 16);

const newClaim = (name: string): string => [keyOf(name), process.pid, birthOf(process.pid), claims++].join("_");

/** Each claimant adds its claim and then looks for others. Of two that collide both step back, and one wins a later round. */
function rivalOf(claim: string, name: string): number | undefined {
  const others = claimsOn(path.dirname(claim), name).filter(({ file }) => file !== claim);
  for (const { file, alive } of others) if (!alive) rmSync(file, { force: true, recursive: true });
  return others.find(({ alive }) => alive)?.pid;
}

function claimsOn(folder: string, name?: string): { file: string; pid: number; alive: boolean }[] {
  const key = name === undefined ? "" : keyOf(name);
  return namesIn(folder)
    .filter((file) => file.startsWith(key) && file !== ".gitignore")
    .map((file) => {
      const [, pid, birth] = file.split("_");
      return { file: path.join(folder, file), pid: Number(pid), alive: birthOf(Number(pid)) === birth };
    });
}

/** None when the folder is not there, as when another process has just removed it. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (thrown) {
    if (errorCode(thrown) === "ENOENT" || errorCode(thrown) === "ENOTDIR") return [];
    throw thrown;
  }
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
