import { posix } from "node:path";
import * as z from "zod/mini";
import { error } from "../diagnostic.js";
import { type Reading, withFindings } from "../reading.js";
import { applySchema } from "../rules/apply-schema.js";
import { ifValid, listOf } from "../rules/fields.js";
import { withoutNulls } from "../rules/read-document.js";
import { parseYaml } from "../yaml/parse-yaml.js";
import { innerPath } from "./mission-schema.js";

export interface Template extends FrontMatter {
  body: string;
}

/** A command template: optional YAML front matter, then Markdown. What only `check` minds is not looked for. */
export function readTemplate(text: string, file: string): Reading<Template> {
  const lines = text.replace(/^\uFEFF/, "").split(/\r\n|\r|\n/);
  const start = lines.findIndex((line) => line.trim() !== "");
  const isRule = (line = ""): boolean => line.trimEnd() === "---";
  const end = isRule(lines[start]) ? lines.findIndex((line, index) => index > start && isRule(line)) : undefined;
  if (end === -1) {
    const details = { file, line: start + 1, column: 1, fix: "end it with a line of ---" };
    const diagnostics = [error("unclosed_front_matter", "the front matter is never closed", details)];
    return { value: undefined, diagnostics, locate: () => ({ file }) };
  }
  // The opening --- is YAML too, and keeps the line numbers true.
  const yaml = parseYaml(lines.slice(0, end ?? 0).join("\n"), file);
  if (yaml.value === undefined) return withFindings<Template>(yaml, [], undefined);
  const { value, findings } = applySchema(templateSchema, withoutNulls(yaml.value ?? {}), { severity: "error" });
  const body = lines.slice(end === undefined ? 0 : end + 1).join("\n");
  return withFindings(yaml, findings, value && { ...value, body: body.trim() });
}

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

interface Reference {
  /** From the mission's folder. */
  file: string;
  /** As the template spells it. */
  written: string;
  line: number;
}

/** The content templates that a command template refers to, as `../templates/outline.md`. */
export function listReferences(text: string): Reference[] {
  return text.split("\n").flatMap((line, index) =>
    [...line.matchAll(/(?<![\w./-])\.\.\/(templates\/[\p{L}\p{N}_./-]*[\p{L}\p{N}])/gu)].map(
      ([written, file = ""]) => ({
        file,
        written,
        line: index + 1,
      }),
    ),
  );
}
