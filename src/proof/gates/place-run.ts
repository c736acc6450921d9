import path from "node:path";
import { filesNamedIn, localise, projectFile } from "../../runners/explain-failure.js";
import type { GateRun } from "./gate.js";

/** A run that was read in its suite's folder, with every path starting at the project's top. */
export function placeInProject(run: GateRun, projectFolder: string): GateRun {
  const { folder, suite } = run.gate;
  const tests = suite === undefined ? run.tests : run.tests?.map((test) => ({ ...test, ranIn: suite }));
  if (folder === undefined) return { ...run, tests };

  const home = path.join(projectFolder, folder);
  const place = (file: string): string => path.posix.join(folder, file);
  const placeWord = (word: string): string => (!path.isAbsolute(word) && projectFile(word, home) ? place(word) : word);
  const explain = ({ output, implicated }: { output: string; implicated?: string[] }) => {
    // What lies beside the suite's folder is still named by its absolute path.
    const text = localise(output.replace(/(?<![^\s([])[\w./@-]+\.\w{1,10}(?![^\s:,)\]])/g, placeWord), projectFolder);
    const named = implicated && output.includes(projectFolder) ? filesNamedIn(text, projectFolder) : [];
    return { output: text, implicated: [...new Set([...(implicated ?? []).map(place), ...named])] };
  };
  return {
    ...run,
    ...explain(run),
    tests: tests?.map((test) => ({ ...test, file: test.file && place(test.file), ...(test.output && explain(test)) })),
    loadFailures: run.loadFailures.map((failure) => ({ file: place(failure.file), ...explain(failure) })),
  };
}
