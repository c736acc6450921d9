import fs from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { cacheFolder } from "./cache-folder.js";
import { errorCode } from "./project-path.js";

const maxSeedBytes = 512 * 2 ** 20;

/**
 * The build cache of all sandboxed Go runs. An empty one means compiling the standard library, so it starts as a copy
 * of what the user's own cache used last.
 */
export function shareGoCache(env: NodeJS.ProcessEnv): string {
  const shared = cacheFolder("go-build");
  if (fs.readdirSync(shared).length > 0) return shared;
  const own = env.GOCACHE || path.join(env.XDG_CACHE_HOME || path.join(homedir(), ".cache"), "go-build");
  try {
    let room = maxSeedBytes;
    for (const { name, size } of entriesByUse(own)) {
      room -= size;
      if (room < 0) break;
      const target = path.join(shared, name);
      fs.mkdirSync(path.dirname(target), { recursive: true });
      // Never over a file or through a link that a sandboxed run has put there meanwhile.
      if (fs.realpathSync(path.dirname(target)) !== path.dirname(target)) break;
      fs.copyFileSync(path.join(own, name), target, fs.constants.COPYFILE_FICLONE | fs.constants.COPYFILE_EXCL);
    }
  } catch (thrown) {
    // The seed only saves time: Go checks each entry, and builds what is missing.
    if (errorCode(thrown) === undefined) throw thrown;
  }
  return shared;
}

function entriesByUse(cache: string): { name: string; size: number }[] {
  return fs
    .readdirSync(cache, { recursive: true, encoding: "utf8" })
    .filter((name) => /^[\da-f]{2}\/[\da-f]+-[ad]$/.test(name))
    .flatMap((name) => {
      const stats = fs.statSync(path.join(cache, name));
      return stats.isFile() ? [{ name, size: stats.size, used: stats.mtimeMs }] : [];
    })
    .sort((a, b) => b.used - a.used);
}
