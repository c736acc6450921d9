import { type Diagnostic, Refusal, warning } from "../diagnostic.js";
import type { MissionFile, MissionFiles } from "./mission-schema.js";
import { listReferences, readTemplate } from "./read-template.js";

const sections = ["Context", "Deliverables", "Instructions", "Success Criteria"];

/** Folders of prompts that exist only where one tool or agent has been set up. */
const doctrinePath =
  /(?<![\w-])(?:doctrine[\\/]prompts|\.doctrine|\.(?:claude|codex|cursor|gemini|github|opencode|qwen|windsurf|kilocode|augment|roo|amazonq)[\\/](?:commands?|prompts|workflows))[\\/]/;

/** Holds a command template, and the content templates that it refers to, to their definition. */
export function checkTemplate({ text, file }: Pick<MissionFile, "text" | "file">, files: MissionFiles): Diagnostic[] {
  const { value: template, diagnostics } = readTemplate(text, file);
  if (template === undefined) return diagnostics;
  const top = { file, line: 1, column: 1 };
  const headings = new Set(headingsOf(template.body));
  return [
    ...diagnostics,
    ...(["step_id", "mission", "title"] as const)
      .filter((key) => template[key] === undefined)
      .map((key) => warning("missing_field", `the front matter has no ${key}`, { ...top, fix: "add it, as text" })),
    ...sections
      .filter((name) => !headings.has(name.toLowerCase()))
      .map((name) => warning("missing_section", `there is no ${name} section`, { ...top, fix: `add: ## ${name}` })),
    ...doctrinePaths(text, file),
    ...listReferences(text).flatMap(({ file: name, written, line }) =>
      unlessRefused(() => {
        const content = files.find(name);
        if (content !== undefined) return [...doctrinePaths(content.text, content.file), ...services(content)];
        const fix = `write ${name}, or remove the reference`;
        return [warning("broken_reference", `${written} does not exist`, { file, line, fix })];
      }),
    ),
  ];
}

/** One file that cannot be read does not hide what is wrong with the others. */
export function unlessRefused(look: () => Diagnostic[]): Diagnostic[] {
  try {
    return look();
  } catch (thrown) {
    if (thrown instanceof Refusal) return thrown.diagnostics;
    throw thrown;
  }
}

function headingsOf(body: string): string[] {
  let fence: string | undefined;
  return body.split("\n").flatMap((line) => {
    const mark = /^ {0,3}(`{3,}|~{3,})/.exec(line)?.[1];
    if (mark !== undefined && (fence === undefined || mark.startsWith(fence))) fence = fence ? undefined : mark;
    return fence === undefined && /^ {0,3}#{1,6}\s/.test(line)
      ? [
          line
            .toLowerCase()
            .match(/\p{L}+/gu)
            ?.join(" ") ?? "",
        ]
      : [];
  });
}

function doctrinePaths(text: string, file: string): Diagnostic[] {
  return matchingLines(text, doctrinePath).map(({ line, found }) =>
    warning("doctrine_path", `${found} is outside the mission`, { file, line, fix: "move that text to ../templates/" }),
  );
}

function services({ text, file }: MissionFile): Diagnostic[] {
  return matchingLines(text, /https?:\/\/[\w.-]+/).map(({ line, found }) =>
    warning("external_service", `a content template should not depend on ${found}`, {
      file,
      line,
      fix: "write out what is needed",
    }),
  );
}

function matchingLines(text: string, pattern: RegExp): { line: number; found: string }[] {
  return text.split("\n").flatMap((line, index) => {
    const found = pattern.exec(line)?.[0];
    return found === undefined ? [] : [{ line: index + 1, found }];
  });
}
