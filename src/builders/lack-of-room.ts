import { statfsSync } from "node:fs";
import { messageOf, Refusal } from "../formats/diagnostic.js";
import type { Stop } from "../models/model.js";
import { cacheFolder } from "../workspace/cache-folder.js";
import { errorCode } from "../workspace/project-path.js";

/** With less than this free, a program that fails has most likely failed to write. */
const leastFreeBytes = 1024 * 1024;

function noRoom(reason: string): Stop {
  return { kind: "stop", code: "no_room", reason, fix: "free some disk space" };
}

/** Names the disk that is full, of the two that a run writes to. */
export function fullDisk(root: string): Stop | undefined {
  const isFull = (folder: string): boolean => {
    const { blocks, bavail, bsize } = statfsSync(folder);
    return blocks > 0 && bavail * bsize < leastFreeBytes;
  };
  try {
    const folder = [root, cacheFolder()].find(isFull);
    return folder === undefined ? undefined : noRoom(`the disk that holds ${folder} is full`);
  } catch {
    return undefined;
  }
}

/** The stop for an error that comes from a lack of room. Git does not always say so, and Node never says where. */
export function lackOfRoom(root: string, thrown: unknown): Stop | undefined {
  if (thrown instanceof Refusal) {
    return thrown.diagnostics.some(({ code }) => code === "git_failed") ? fullDisk(root) : undefined;
  }
  if (!["ENOSPC", "EDQUOT", "EFBIG"].includes(errorCode(thrown) ?? "")) return undefined;
  return fullDisk(root) ?? noRoom(`there is no room to write: ${messageOf(thrown)}`);
}
