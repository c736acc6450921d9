import path from "node:path";
import { editJson } from "../formats/json/edit-json.js";
import { fieldsOf } from "../formats/json/is-record.js";
import { parseJson } from "../formats/json/parse-json.js";
import { accept, type Path } from "../formats/reading.js";
import { withFileLock } from "../workspace/lock.js";
import { readText } from "../workspace/read-text.js";
import { writeAtomically } from "../workspace/write-atomically.js";

export interface SpecEdit {
  path: Path;
  value: unknown;
}

/** Edits the file as it is now, so that what a person changed since it was read survives. */
export function updateSpec(root: string, file: string, edits: SpecEdit[]): void {
  withFileLock(root, () => {
    const text = readText(root, file);
    accept(parseJson(text, file));
    const edited = editJson(text, edits);
    if (edited === text) return;
    writeAtomically(
      path.resolve(root, file),
      editJson(edited, [{ path: ["updatedAt"], value: new Date().toISOString() }]),
    );
  });
}

/** Edits that add to one of a document's lists, which may be missing or null. */
export function appendEdit(document: unknown, key: string, values: unknown[]): SpecEdit[] {
  if (values.length === 0) return [];
  const isList = Array.isArray(fieldsOf(document)[key]);
  return isList ? values.map((value) => ({ path: [key, -1], value })) : [{ path: [key], value: values }];
}
