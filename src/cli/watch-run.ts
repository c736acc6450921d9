import { interruptSignal } from "./interrupt-signal.js";
import { showProgress, type Watcher } from "./show-progress.js";

/** Ties work to this terminal: progress goes to stderr, and Ctrl-C stops it. */
export function watchRun<Result>(perform: (watcher: Watcher) => Promise<Result>): Promise<Result> {
  return showProgress(perform, interruptSignal());
}
