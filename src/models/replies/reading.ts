import { baseName } from "./file-label.js";

/** One sentence that tells the model what to do differently. */
export interface Problem {
  problem: string;
}

export type Content = { content: string } | Problem;

export interface Target {
  file: string;
  /** The file now, as stored; undefined when it does not exist. */
  current: string | undefined;
  /** The model saw only excerpts, so it cannot have written the whole file. */
  editsOnly?: boolean;
  /** It was asked only for the definitions that it adds or changes. */
  definitionsOnly?: boolean;
  /** The parts of the file that it was shown for that, if not all. */
  seen?: string;
  /** What the model was asked to do, which may name things to remove. */
  asked?: string;
}

export const unclosedFence: Problem = {
  problem:
    "Your reply ends inside a code block, so send it again in full and close the block with a line of backticks.",
};

export function askForWholeFile(fault: string, file: string): Problem {
  return { problem: `${fault}, so send the complete contents of ${file} in one fenced code block.` };
}

const markers = new Set(["__init__.py", "py.typed", ".gitkeep", ".keep", ".nojekyll"]);

/** Files that do their job by being there. */
export function mayBeEmpty(file: string): boolean {
  return markers.has(baseName(file));
}
