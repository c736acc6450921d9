import { isRecord } from "../json/is-record.js";
import { plainLine } from "../plain-text.js";
import type { Path } from "../reading.js";

/** Someone's value, short enough for a message. */
export function shown(value: unknown): string {
  if (Array.isArray(value)) return value.length === 0 ? "an empty list" : "a list";
  if (isRecord(value)) return "an object";
  if (typeof value !== "string") return String(value);
  return JSON.stringify(value.length > 60 ? `${value.slice(0, 59)}…` : value);
}

/** `steps[2].validation.type` */
export function shownPath(path: Path): string {
  const parts = path.map((key) => (typeof key === "number" ? `[${key}]` : `.${plainLine(key, 60)}`));
  return parts.join("").replace(/^\./, "") || "the document";
}
