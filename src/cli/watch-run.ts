import { shellWord } from "../journal/next-command.js";
import { interruptSignal } from "./define-command.js";
import { showProgress, type Watcher } from "./show-progress.js";

/** Ties work to this terminal: progress goes to stderr, and Ctrl-C stops it. */
export function watchRun<Result>(perform: (watcher: Watcher) => Promise<Result>): Promise<Result> {
  return showProgress(perform, interruptSignal());
}

const forOneRun = ["--again", "--cancel", "--json"];

/** This process's command line, as it is typed to carry the work on. */
export function resumingCommand(): string {
  const words = process.argv.slice(2).filter((word) => !forOneRun.includes(word));
  return ["specproof", ...words.map(shellWord)].join(" ");
}
