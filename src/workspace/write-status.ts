import path from "node:path";
import { editJson } from "../formats/json/edit-json.js";
import { parseJson } from "../formats/json/parse-json.js";
import { withFileLock } from "./lock.js";
import { readTextIfPresent } from "./read-text.js";
import { writeAtomically } from "./write-atomically.js";

/** Sets `status` in a plan or contract as it is on disk now. A file that is gone or half edited is left alone. */
export function writeStatus(root: string, file: string, status: string): void {
  withFileLock(root, () => {
    const text = readTextIfPresent(root, file);
    if (text === undefined || parseJson(text, file).value === undefined) return;
    const edited = editJson(text, [{ path: ["status"], value: status }]);
    if (edited !== text) writeAtomically(path.resolve(root, file), edited);
  });
}
