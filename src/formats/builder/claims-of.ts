import { fieldsOf, itemsOf } from "../json/is-record.js";

/** What a builder says that it did. None of it is evidence. */
interface Claims {
  taskId?: string;
  filesModified: string[];
  filesDeleted: string[];
  testsRun: string[];
  testsChanged: { test: string; reason: string }[];
  criteriaTests: { criterion: string; tests: string[] }[];
}

const isText = (value: unknown): value is string => typeof value === "string" && value.trim() !== "";

/** Reads what it can from any document. Judging the contract's shape is checkBuilderContract's job. */
export function claimsOf(document: unknown): Claims {
  const { task_id, files_modified, files_deleted, tests_run, tests_changed, criteria_tests } = fieldsOf(document);
  return {
    ...(isText(task_id) && { taskId: task_id }),
    filesModified: itemsOf(files_modified).filter(isText),
    filesDeleted: itemsOf(files_deleted).filter(isText),
    testsRun: itemsOf(tests_run).map(commandOf).filter(isText),
    testsChanged: itemsOf(tests_changed).flatMap((entry) => {
      const { test, reason } = fieldsOf(entry);
      return isText(test) ? [{ test, reason: isText(reason) ? reason : "" }] : [];
    }),
    criteriaTests: itemsOf(criteria_tests).flatMap((entry) => {
      const { criterion, tests } = fieldsOf(entry);
      return isText(criterion) ? [{ criterion, tests: [tests].flat().filter(isText) }] : [];
    }),
  };
}

/** An entry is free-form: text, or an object that holds the command somewhere. */
function commandOf(entry: unknown): unknown {
  if (typeof entry === "string") return entry;
  const fields = fieldsOf(entry);
  return [fields.command, fields.cmd].find(isText) ?? Object.values(fields).filter(isText).join(" ");
}
