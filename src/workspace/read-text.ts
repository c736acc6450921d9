import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import { error, messageOf, Refusal } from "../formats/diagnostic.js";
import { errorCode, relativePath } from "./project-path.js";

export const maxFileBytes = 32 * 1024 * 1024;

const utf8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** A file's bytes, or undefined when there is no such file. Any other trouble is a Refusal that names the file. */
export function readBytes(root: string, file: string): Buffer | undefined {
  const absolute = path.resolve(root, file);
  try {
    const stats = statSync(absolute, { throwIfNoEntry: false });
    if (stats === undefined) return undefined;
    if (!stats.isFile()) throw new Error("it is not a file");
    if (stats.size > maxFileBytes) throw new Error(`it is over the limit of ${maxFileBytes / 2 ** 20} MiB`);
    return readFileSync(absolute);
  } catch (thrown) {
    if (errorCode(thrown) === "ENOTDIR") return undefined;
    const shown = relativePath(root, file);
    throw new Refusal(error("unreadable_file", `cannot read ${shown}: ${messageOf(thrown)}`, { file: shown }));
  }
}

/** The one place where bytes become text. A BOM is kept, so that an edit can keep it too. */
export function decodeText(bytes: Uint8Array, file: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new Refusal(error("not_utf8", `${file} is not UTF-8 text`, { file, fix: "save it as UTF-8" }));
  }
}

export function readTextIfPresent(root: string, file: string): string | undefined {
  const bytes = readBytes(root, file);
  return bytes && decodeText(bytes, relativePath(root, file));
}

export function readText(root: string, file: string): string {
  const text = readTextIfPresent(root, file);
  if (text !== undefined) return text;
  const shown = relativePath(root, file);
  throw new Refusal(error("file_not_found", `${shown} does not exist`, { file: shown }));
}
