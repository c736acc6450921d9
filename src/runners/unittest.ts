import { quote } from "shell-quote";
import { installPythonReporter, readRecords } from "./read-records.js";
import type { Runner } from "./runner.js";
import { mapInnerCommands } from "./shell-commands.js";

/** unittest has no plugins, so a script that takes the same arguments runs in its place. */
export const unittest: Runner = {
  name: "unittest",
  namesAreIdentifiers: true,
  recognises: (words) => moduleIndex(words) >= 0,
  instrument({ script, env }, setting) {
    const standIn = quote([installPythonReporter(setting)]);
    const instrumented = mapInnerCommands(script, (words) => {
      const index = moduleIndex(words);
      return index < 0 ? undefined : words.toSpliced(index, 2, standIn).join(" ");
    });
    return { script: instrumented, env };
  },
  readReport: readRecords,
};

function moduleIndex(words: string[]): number {
  return words.findIndex((word, index) => word === "-m" && words[index + 1] === "unittest");
}
