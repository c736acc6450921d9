import { error, Refusal } from "../formats/diagnostic.js";
import type { Watcher } from "./show-progress.js";

type GateWatcher = Watcher & { onStage(stage: string): void; onGate(command: string): void };

/** Performs an action that runs gates, with its progress on stderr. Ctrl-C ends the gates and removes their copies. */
export async function watchGates<Result>(perform: (watcher: GateWatcher) => Promise<Result>): Promise<Result> {
  const { watchRun } = await import("./watch-run.js");
  return watchRun(async (watcher) => {
    const onStage = (stage: string): void => watcher.onActivity({ kind: "stage", stage });
    const onGate = (command: string): void => watcher.onActivity({ kind: "gate", command });
    try {
      return await perform({ ...watcher, onStage, onGate });
    } catch (thrown) {
      throw watcher.signal.aborted ? new Refusal(error("interrupted", "stopped before the gates had ended")) : thrown;
    }
  });
}
