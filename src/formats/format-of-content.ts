import { fieldsOf } from "./json/is-record.js";
import { type Format, knownFormats } from "./known-formats.js";

/** The format whose telling keys a JSON document has most of, if it has at least `fewest`. */
export function formatOfContent(document: unknown, fewest = 1): Format | undefined {
  const fields = fieldsOf(document);
  if (typeof fields.$schema === "string" && fields.$schema.startsWith("bridge-plan-")) {
    return knownFormats.find(({ name }) => name === "plan");
  }
  const score = ({ marks }: Format): number => marks.filter((key) => Object.hasOwn(fields, key)).length;
  return knownFormats.filter((format) => score(format) >= fewest).sort((a, b) => score(b) - score(a))[0];
}
