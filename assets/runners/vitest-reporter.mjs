// A Vitest reporter that records each result, narrows the run and keeps snapshots from being written.
import { createRequire } from "node:module";

const { chosenNames, hideFlags, isWanted, record } = createRequire(import.meta.url)("../records.cjs");

hideFlags("vitest");

function explain(errors = []) {
  const describe = ({ name = "Error", message, diff }) => [`${name}: ${message}`, diff ?? ""].join("\n");
  const frames = ({ stacks, stack }) => stacks?.map(({ file, line }) => `at ${file}:${line}`).join("\n") ?? stack;
  return { message: errors.map(describe).join("\n"), stack: errors.map(frames).join("\n") };
}

/** A hook that fails is reported on its suite, and the tests that it kept from running as skipped. */
function recordTasks(tasks, file, suite, hookErrors) {
  for (const { name, tasks: children, mode, fails, result, location } of tasks) {
    const errors = result?.errors?.length ? result.errors : hookErrors;
    if (children) {
      recordTasks(children, file, [...suite, name], errors);
      continue;
    }
    const failed = result?.state === "fail" || (hookErrors && mode !== "todo");
    const status = failed ? "failed" : result?.state === "pass" && !fails ? "passed" : "skipped";
    const times = { from: result?.startTime, to: result?.startTime + result?.duration };
    record({ type: "test", file, ...location, suite, name, status, ...explain(errors), ...times });
  }
}

export default class Reporter {
  reported = false;

  onInit({ config, projects = [] }) {
    record({ type: "started" });
    config.snapshotOptions.updateSnapshot = "none";
    for (const project of projects) project.config.includeTaskLocation = true;
    if (chosenNames) for (const one of [{ config }, ...projects]) one.config.testNamePattern ??= chosenNames;
    // File names on the command line would add to the script's own filters, where this narrows them.
    config.sequence.sequencer = class extends config.sequence.sequencer {
      sort(files) {
        return super.sort(files.filter((file) => isWanted(file.moduleId ?? file[1])));
      }
    };
  }

  onTestRunEnd(modules) {
    this.onFinished(modules.map(({ task }) => task));
  }

  /** Vitest 2 calls only this, 4 only the above, and 3 both. */
  onFinished(files = []) {
    if (this.reported) return;
    this.reported = true;
    for (const { filepath: file, tasks, result } of files.filter(({ filepath }) => isWanted(filepath))) {
      recordTasks(tasks, file, []);
      if (result?.errors?.length) record({ type: "load_failure", file, ...explain(result.errors) });
    }
  }
}
