import { execFile } from "node:child_process";
import { existsSync, lstatSync, mkdtempSync, renameSync, statSync, utimesSync } from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { hashOf } from "../../formats/hash-of.js";
import { cacheFolder } from "../../workspace/cache-folder.js";
import { isAlive, namesIn } from "../../workspace/lock.js";
import { processSpace, removeFolder, withScratchFolder } from "../../workspace/with-scratch-folder.js";

const keptDays = 30;

const run = promisify(execFile);

/**
 * A private folder for one environment's servers. It is not in our cache: a socket's path has a short limit, and a
 * server that gives up root could not get there. Its name holds our process id, for clearing up after a kill.
 */
export async function createServersFolder(): Promise<string> {
  const start = `specproof-${processSpace()}-`;
  const isAbandoned = (name: string): boolean =>
    name.startsWith(start) &&
    !isAlive(Number.parseInt(name.slice(start.length), 10)) &&
    lstatSync(path.join("/tmp", name), { throwIfNoEntry: false })?.uid === process.getuid?.();
  await Promise.allSettled(
    namesIn("/tmp")
      .filter(isAbandoned)
      .map((name) => removeFolder(path.join("/tmp", name))),
  );
  return mkdtempSync(`/tmp/${start}${process.pid}-`);
}

/** Fills `data` from the template of this program and script. The first time, `create` fills it, and that is kept. */
export async function fillFromTemplate(
  data: string,
  { program, script }: { program: string; script: string },
  create: () => Promise<void>,
): Promise<void> {
  const { size, mtimeMs } = statSync(program);
  const templates = cacheFolder("service-templates");
  const template = path.join(templates, hashOf(JSON.stringify([program, size, mtimeMs, script])).slice(0, 16));
  if (existsSync(template)) {
    utimesSync(template, new Date(), new Date());
    await run("cp", ["-R", template, data]);
    return;
  }
  await create();
  await withScratchFolder(async (scratch) => {
    const staged = path.join(scratch, "data");
    await run("cp", ["-R", data, staged]);
    try {
      renameSync(staged, template);
    } catch (thrown) {
      // Another environment was first.
      if (!existsSync(template)) throw thrown;
    }
    for (const name of namesIn(templates)) {
      const usedAt = statSync(path.join(templates, name), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      // Moved away first, since half a template would be taken for a whole one.
      if (Date.now() - usedAt > keptDays * 86_400_000) renameSync(path.join(templates, name), path.join(scratch, name));
    }
  });
}

export async function handOver(folder: string, { uid, gid }: { uid: number; gid: number }): Promise<void> {
  await run("chown", ["-R", `${uid}:${gid}`, folder]);
}
