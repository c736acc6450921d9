import * as z from "zod/mini";
import { closedObject } from "../../../models/simplify-schema.js";

const maxFiles = 8;
const testsChanged = z._default(z.array(z.object({ test: z.string(), reason: z.string() })), []);

/** All that a planner is asked for. The rest of a plan follows from it, and is assembled in code. */
export const outlineSchema = z.object({
  files: z
    .array(
      z.object({ path: z.string(), exports: z._default(z.array(z.string()), []), task: z._default(z.string(), "") }),
    )
    .check(z.minLength(1)),
  read: z._default(z.array(z.string()), []),
  test_file: z.nullish(z.string()),
  tests_changed: testsChanged,
  // A plan does without these, so a slip in them is worth no request.
  summary: z.catch(z.string(), ""),
  tests: z.catch(z.array(z.object({ criterion: z.string(), name: z.string() })), []),
});

/** Its answer when the plan has run and failed. */
export const amendmentSchema = z.object({
  files: z._default(z.array(z.object({ path: z.string(), task: z.string() })).check(z.maxLength(maxFiles)), []),
  tests_changed: testsChanged,
  summary: z.catch(z.string(), ""),
});

export type Outline = z.infer<typeof outlineSchema>;

export interface Asked {
  /** `new` in a language whose tests we cannot place; `existing` where the planner may know a better home than ours. */
  askTestFile?: "new" | "existing";
  /** In a project with no code or no tests yet, a small model would only invent these. */
  askRead: boolean;
  askTestsChanged: boolean;
  /** Docs, indexes and a summary, which a small planner is spared. */
  askWholeFeature: boolean;
  /** The criteria whose tests it is to name. */
  askNamesFor: string[];
  /** The only paths that "files" may have. */
  paths?: string[];
}

const text = { type: "string" };
/** Lists are bounded, since a small model may never close one. */
const list = (items: object, maxItems: number): object => ({ type: "array", items, maxItems });
const changedTests = list(closedObject({ test: text, reason: text }), 8);

/** What a server constrains an outline to. */
export function replySchema(asked: Asked): Record<string, unknown> {
  const { askTestFile, askRead, askTestsChanged, askWholeFeature, askNamesFor, paths } = asked;
  const path = paths ? { ...text, enum: paths } : text;
  const named = closedObject({ criterion: { ...text, enum: askNamesFor }, name: text });
  return closedObject({
    files: { ...list(closedObject({ path, exports: list(text, 8), task: text }), maxFiles), minItems: 1 },
    ...(askWholeFeature && { summary: text }),
    ...(askRead && { read: list(text, 4) }),
    ...(askTestFile && { test_file: text }),
    ...(askNamesFor.length > 0 && { tests: list(named, askNamesFor.length) }),
    ...(askTestsChanged && { tests_changed: changedTests }),
  });
}

export const amendmentReplySchema = closedObject({
  files: list(closedObject({ path: text, task: text }), maxFiles),
  tests_changed: changedTests,
  summary: text,
});
