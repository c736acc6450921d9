import { existsSync } from "node:fs";
import path from "node:path";
import { readSession } from "./session.js";

/**
 * The project that a session began in, where the agent has since moved into a package that looks like a project too.
 * The search ends at the top of the repository: work in a nested one is no part of the outer one's change.
 */
export function findPinned(root: string, sessionId: string): string {
  const folders: string[] = [];
  for (let folder = root; folder !== folders.at(-1); folder = path.dirname(folder)) folders.push(folder);
  const inRepository = folders.slice(0, folders.findIndex((folder) => existsSync(path.join(folder, ".git"))) + 1);
  return inRepository.find((folder) => readSession(folder, sessionId)?.base !== undefined) ?? root;
}
