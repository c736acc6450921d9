import { existsSync, mkdtempSync, readdirSync, readlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { hostname } from "node:os";
import path from "node:path";
import { hashOf } from "../formats/hash-of.js";
import { cacheFolder } from "./cache-folder.js";
import { errorCode } from "./project-path.js";

/** A new private folder. Its name holds our process id, so that a later process can clear up after a kill. */
export async function createScratchFolder(): Promise<string> {
  const parent = cacheFolder("scratch", processSpace());
  const abandoned = readdirSync(parent).filter((name) => hasEnded(Number.parseInt(name, 10)));
  await Promise.allSettled(abandoned.map((name) => removeFolder(path.join(parent, name))));
  return mkdtempSync(path.join(parent, `${process.pid}-`));
}

/** Tells apart the places in which a process id means something. From another container, a live one looks ended. */
export function processSpace(): string {
  const namespace = existsSync("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : "";
  return hashOf(hostname() + namespace).slice(0, 8);
}

export async function withScratchFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await createScratchFolder();
  try {
    return await use(folder);
  } finally {
    await removeFolder(folder);
  }
}

export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 3 });
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (thrown) {
    return errorCode(thrown) === "ESRCH";
  }
}
