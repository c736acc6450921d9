import { parse } from "yaml";
import * as z from "zod";
import type { ProjectFiles } from "../workspace/project-files.js";

export const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);

/** A map of variables, less those that have no plain value. */
export const variables = z
  .record(z.string(), scalar.optional().catch(undefined))
  .transform((all) =>
    Object.fromEntries(Object.entries(all).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
  )
  .catch({});

/** Another tool's file, for what we can learn from it. Its faults are for that tool to report. */
export async function readYamlAs<Shape>(
  files: ProjectFiles,
  file: string,
  schema: z.ZodType<Shape>,
): Promise<Shape | undefined> {
  try {
    const text = (await files.read(file)) ?? "";
    return schema.safeParse(parse(text, { merge: true, uniqueKeys: false, logLevel: "error" })).data;
  } catch {
    return undefined;
  }
}
