import { shellWord } from "../journal/next-command.js";
import { interruptSignal } from "./define-command.js";
import { canAsk, keyboard } from "./keyboard.js";
import { showProgress, type Watcher } from "./show-progress.js";

/** Ties work to this terminal: progress goes to stderr, questions to whoever is there, and Ctrl-C stops it. */
export function watchRun<Result>(perform: (watcher: Watcher & Person) => Promise<Result>): Promise<Result> {
  return showProgress((watcher) => {
    // Sprints run side by side, and their questions take turns.
    let last = Promise.resolve(false);
    const confirm = (message: string): Promise<boolean> => {
      last = last.then(() => watcher.aside(() => ask(message)));
      return last;
    };
    return perform({ ...watcher, confirm: canAsk() ? confirm : undefined });
  }, interruptSignal());
}

interface Person {
  confirm?(question: string): Promise<boolean>;
}

/** A prompt redraws its message, which must fit the screen, so only the last line is put in it. */
async function ask(question: string): Promise<boolean> {
  const lines = question.split("\n");
  const message = lines.pop() ?? "";
  if (lines.length > 0) process.stdout.write(`${lines.join("\n")}\n`);
  const { confirm } = await import("@clack/prompts");
  return (await confirm({ message, initialValue: false, input: keyboard() })) === true;
}

const forOneRun = ["--again", "--cancel", "--json"];

/** This process's arguments, less those that hold for one run only, and one of each of `others`. */
export function typedWords(others: string[] = []): string[] {
  const words = process.argv.slice(2).filter((word) => !forOneRun.includes(word));
  return others.reduce((rest, word) => rest.filter((_, at) => at !== rest.indexOf(word)), words);
}

/** This process's command line, as it is typed to carry the work on. `swap` puts one word in the place of some others. */
export function resumingCommand(swap?: { words: string[]; as: string }): string {
  const words = typedWords();
  for (const [index, word] of swap?.words.entries() ?? []) {
    const at = words.indexOf(word, 1);
    if (swap && at >= 0) words.splice(at, 1, ...(index === 0 ? [swap.as] : []));
  }
  return ["specproof", ...words.map(shellWord)].join(" ");
}
