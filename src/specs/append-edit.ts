import { fieldsOf } from "../formats/json/is-record.js";
import type { Edit } from "./update-spec.js";

/** Edits that add to one of a document's lists, which may be missing or null. */
export function appendEdit(document: unknown, key: string, values: unknown[]): Edit[] {
  if (values.length === 0) return [];
  const isList = Array.isArray(fieldsOf(document)[key]);
  return isList ? values.map((value) => ({ path: [key, -1], value })) : [{ path: [key], value: values }];
}
