import { readAsset } from "../workspace/package-file.js";

/** The prompt `conversation/name`, with each `{{slot}}` filled in. Values are never expanded again. */
export function readPrompt(id: string, values: Record<string, string> = {}): string {
  const [conversation = "", name = ""] = id.split("/");
  const text = promptsOf(conversation).get(name);
  if (text === undefined) throw new Error(`there is no prompt ${id}`);
  return text.replace(/\{\{(\w+)\}\}/g, (slot: string, key: string) => values[key] ?? slot);
}

/** In assets/prompts/, a line `<!-- name -->` begins each prompt. Headings would not do, since prompts hold some. */
export function promptsOf(conversation: string): Map<string, string> {
  const sections = readAsset(`prompts/${conversation}.md`).split(/^<!-- (?=[a-z-]+ -->$)/m);
  return new Map(
    sections
      .slice(1)
      .map((section) => [section.slice(0, section.indexOf(" ")), section.replace(/.*\r?\n/, "").trimEnd()]),
  );
}
