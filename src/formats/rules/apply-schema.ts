import * as z from "zod/mini";
import { fieldsOf } from "../json/is-record.js";
import type { Finding, Path } from "../reading.js";
import { nearMiss, shown, shownPath, suggestChoice } from "./suggest-choice.js";

type Issue = z.core.$ZodIssue;

interface Options {
  severity: Finding["severity"];
  /** The format defines every key, so that any other is reported. Otherwise only misspellings are. */
  closed?: boolean;
}

/** Parses a document with a schema, and says what is wrong in a person's words. */
export function applySchema<T>(
  schema: z.ZodMiniType<T>,
  document: unknown,
  { severity, closed = false }: Options,
): { value: T | undefined; findings: Finding[] } {
  const result = parse(schema, document);
  if (result === undefined) {
    const message = "the document has too many faults to list";
    const fix = "compare its first entries with `specproof schema`";
    return { value: undefined, findings: [{ severity, code: "too_many", path: [], message, fix }] };
  }
  const describe = (issue: Issue, above: Path): Finding[] => {
    const path = [...above, ...issue.path.filter((key) => typeof key !== "symbol")];
    if (issue.code === "unrecognized_keys") {
      return unknownKeys(issue, path, keysAt(schema, path), closed).map((found) => ({ severity, ...found }));
    }
    const branch = issue.code === "invalid_union" ? issue.errors.find((issues) => issues[0]?.path.length) : undefined;
    return branch?.flatMap((inner) => describe(inner, path)) ?? [wrongValue(issue, path, severity)];
  };
  return { value: result.data, findings: result.error?.issues.flatMap((issue) => describe(issue, [])) ?? [] };
}

function parse<T>(schema: z.ZodMiniType<T>, document: unknown): z.core.util.SafeParseResult<T> | undefined {
  try {
    // With no default wording, a message is one that the schema gave.
    return schema.safeParse(document, { reportInput: true, error: () => "" });
  } catch (thrown) {
    // zod passes issues on as arguments, which overflows the stack at about 100,000 of them.
    if (thrown instanceof RangeError) return undefined;
    throw thrown;
  }
}

function wrongValue(issue: Issue, path: Path, severity: Finding["severity"]): Finding {
  const expected = issue.message || expectation(issue);
  const name = shownPath(path);
  if (issue.input === undefined) {
    return { severity, code: "missing_field", path, message: `${name} is missing`, fix: `add it, as ${expected}` };
  }
  const given = issue.input;
  const size = typeof given === "string" && issue.code.startsWith("too_") ? ` (${given.length} characters)` : "";
  const message = `${name} ${severity === "error" ? "cannot" : "should not"} be ${shown(given)}${size}`;
  if (issue.code === "invalid_value") {
    return { severity, code: "unknown_value", path, message, fix: suggestChoice(given, issue.values) };
  }
  const ownCode: unknown = issue.code === "custom" ? issue.params?.code : undefined;
  const code = typeof ownCode === "string" ? ownCode : issue.code === "invalid_type" ? "wrong_type" : "invalid_value";
  return { severity, code, path, message, fix: `make it ${expected}` };
}

const typeNames: Record<string, string> = {
  string: "text in double quotes",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "an object",
  record: "an object",
};

function expectation(issue: Issue): string {
  switch (issue.code) {
    case "invalid_type":
      return typeNames[issue.expected] ?? "a value";
    case "invalid_value":
      return `${issue.values.length > 1 ? "one of " : ""}${issue.values.map(String).join(", ")}`;
    case "too_small":
      return bound(issue.origin, `at least ${issue.minimum}`);
    case "too_big":
      return bound(issue.origin, `at most ${issue.maximum}`);
    default:
      return "what `specproof schema` shows for it";
  }
}

function bound(origin: string, limit: string): string {
  if (origin === "array") return `a list of ${limit}`;
  return origin === "string" ? `${limit} characters long` : limit;
}

function unknownKeys(
  { keys, input }: z.core.$ZodIssueUnrecognizedKeys,
  path: Path,
  known: string[],
  closed: boolean,
): Omit<Finding, "severity">[] {
  const unused = known.filter((key) => !Object.hasOwn(fieldsOf(input), key));
  return keys.flatMap((key) => {
    const meant = nearMiss(key, unused);
    if (meant === undefined && !closed) return [];
    const fix = meant === undefined ? "remove it, or move it under metadata" : `did you mean ${shown(meant)}?`;
    const message = `${shownPath([...path, key])} is not a field of this format`;
    return [{ code: "unknown_key", path: [...path, key], message, fix }];
  });
}

function keysAt(schema: z.core.$ZodType | undefined, path: Path): string[] {
  if (schema instanceof z.ZodMiniOptional) return keysAt(schema.def.innerType, path);
  if (schema instanceof z.ZodMiniArray) return keysAt(schema.def.element, path.slice(1));
  if (!(schema instanceof z.ZodMiniObject)) return [];
  const [key, ...rest] = path;
  return key === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[key], rest);
}
