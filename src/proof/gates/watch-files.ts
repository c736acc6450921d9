import { lstatSync, lutimesSync, readFileSync, type Stats } from "node:fs";
import path from "node:path";
import { pathInside } from "../../workspace/project-path.js";
import type { GateOptions, GateRun } from "./gate.js";

/**
 * Notes on each run which of these files its gate did not read, and which it wrote, by their access and modification
 * times. Where the file system keeps no access times, none counts as unread.
 */
export async function watchFiles(
  { folder, onGate }: Pick<GateOptions, "onGate"> & { folder: string },
  files: readonly string[],
  run: (onGate: NonNullable<GateOptions["onGate"]>) => Promise<GateRun[]>,
): Promise<GateRun[]> {
  const statOf = (file: string): Stats | undefined => {
    try {
      const stats = pathInside(folder, file) === undefined ? undefined : lstatSync(path.join(folder, file));
      return stats?.isFile() ? stats : undefined;
    } catch {
      // The change or a gate has removed it.
      return undefined;
    }
  };
  const forgetReads = (file: string): Stats | undefined => {
    const stats = statOf(file);
    if (stats) lutimesSync(path.join(folder, file), 0, stats.mtimeMs / 1000);
    return statOf(file);
  };
  const probe = files.find((file) => forgetReads(file)?.size);
  if (probe !== undefined) readFileSync(path.join(folder, probe));
  const showsReads = probe !== undefined && statOf(probe)?.atimeMs !== 0;

  const seen = new Map<string, Required<Pick<GateRun, "unread" | "wrote">>>();
  let endGate = (): void => {};
  const runs = await run((command) => {
    endGate();
    onGate?.(command);
    const before = files.map((file) => ({ file, was: forgetReads(file) }));
    endGate = () => {
      const both = before.flatMap(({ file, was }) => (was ? { file, was, now: statOf(file) } : []));
      // A gate runs again when its failures are retried.
      const { unread = files, wrote = [] } = seen.get(command) ?? {};
      const stillUnread = new Set(showsReads ? unread : []);
      seen.set(command, {
        unread: both.flatMap(({ file, now }) => (now?.atimeMs === 0 && stillUnread.has(file) ? file : [])),
        wrote: [...wrote, ...both.flatMap(({ file, was, now }) => (now?.mtimeMs === was.mtimeMs ? [] : file))],
      });
    };
  });
  endGate();
  return runs.map((one) => ({ ...one, ...seen.get(one.gate.command) }));
}
