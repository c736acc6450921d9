import type { RunOptions } from "../actions/run.js";
import { interruptSignal } from "./interrupt-signal.js";
import { showDownload } from "./show-download.js";
import { showNotice, showProgress } from "./show-progress.js";

/** Ties a run to this terminal: progress goes to stderr, and Ctrl-C stops it. */
export function watchRun(): Pick<RunOptions, "signal" | "onEvent" | "onNotice" | "onDownload"> {
  return { signal: interruptSignal(), onEvent: showProgress(), onNotice: showNotice, onDownload: showDownload };
}
