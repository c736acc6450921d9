import { error } from "../diagnostic.js";
import { type Reading, withFindings } from "../reading.js";
import { applySchema } from "../rules/apply-schema.js";
import { withoutNulls } from "../rules/read-document.js";
import { parseYaml } from "../yaml/parse-yaml.js";
import { type FrontMatter, templateSchema } from "./template-schema.js";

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
