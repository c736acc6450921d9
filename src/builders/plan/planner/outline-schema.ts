import * as z from "zod/mini";

const maxFiles = 8;

/** All that a planner is asked for. The rest of a plan follows from it, and is assembled in code. */
export const outlineSchema = z.object({
  files: z
    .array(
      z.object({ path: z.string(), exports: z._default(z.array(z.string()), []), task: z._default(z.string(), "") }),
    )
    .check(z.minLength(1)),
  read: z._default(z.array(z.string()), []),
  test_file: z.nullish(z.string()),
  tests_changed: z._default(z.array(z.object({ test: z.string(), reason: z.string() })), []),
});

export type Outline = z.infer<typeof outlineSchema>;

export interface Asked {
  askTestFile: boolean;
  /** In a project with no code or no tests yet, a small model would only invent these. */
  askRead: boolean;
  askTestsChanged: boolean;
  /** The only paths that "files" may have. */
  paths?: string[];
}

/** What a server constrains the reply to. Lists are bounded, since a small model may never close one. */
export function replySchema({ askTestFile, askRead, askTestsChanged, paths }: Asked): Record<string, unknown> {
  const text = { type: "string" };
  const path = paths ? { ...text, enum: paths } : text;
  const list = (items: object, maxItems: number): object => ({ type: "array", items, maxItems });
  const record = (properties: Record<string, object>): Record<string, unknown> => ({
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  });
  return record({
    files: { ...list(record({ path, exports: list(text, 8), task: text }), maxFiles), minItems: 1 },
    ...(askRead && { read: list(text, 4) }),
    ...(askTestFile && { test_file: text }),
    ...(askTestsChanged && { tests_changed: list(record({ test: text, reason: text }), 8) }),
  });
}
