import { posix } from "node:path";
import * as z from "zod/mini";
import { ifValid, listOf } from "../rules/fields.js";
import { innerPath } from "./mission-schema.js";

const deliverableSchema = z.object({
  /** From the feature's folder. One that ends in / is a folder. */
  file: innerPath.check(z.overwrite((given) => posix.normalize(given.replaceAll("\\", "/")))),
  required: z._default(z.boolean(), true),
  guard: z.optional(z.enum(["declares-requirements", "names-requirements", "verdict"])),
  /** The step that `Verdict: changes-requested` goes back to. */
  reopens: z.optional(z.string()),
});

/** A command template's front matter. */
export const templateSchema = z.object({
  step_id: ifValid(z.string()),
  mission: ifValid(z.string()),
  title: ifValid(z.string()),
  description: ifValid(z.string()),
  deliverables: listOf(
    z.pipe(
      z.transform((given: unknown): unknown => (typeof given === "string" ? { file: given } : given)),
      deliverableSchema,
    ),
  ),
  /** What the project itself must show, beyond files in the feature's folder. */
  evidence: listOf(z.enum(["sprints-landed", "verified"])),
  writes_spec: z.optional(z.boolean()),
});

export type FrontMatter = z.output<typeof templateSchema>;
export type Deliverable = z.output<typeof deliverableSchema>;
