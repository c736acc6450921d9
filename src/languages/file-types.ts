import path from "node:path";
import { languageOfTag } from "./index.js";

/** The extensions and fence tags of each kind of file that is not in one of our languages. */
const names = {
  json: "json jsonc webmanifest code-workspace",
  yaml: "yaml yml",
  toml: "toml",
  shell: "sh bash shell",
  terminal: "console terminal shell-session output powershell cmd zsh",
  markdown: "md mdx markdown",
  text: "txt text plaintext plain rst adoc",
  diff: "diff patch",
  markup: "html htm xml svg vue svelte astro",
  style: "css scss less",
  braces: "c h cc cpp hpp c++ cs csharp kt kotlin swift php dart scala",
  ruby: "rb ruby",
  sql: "sql",
};

export type FileType = keyof typeof names | `code:${string}`;

const isFileType = (name: string): name is keyof typeof names => name in names;
const fileTypes = new Map(
  Object.keys(names)
    .filter(isFileType)
    .flatMap((language) => names[language].split(" ").map((name) => [name, language] as const)),
);

export function fileTypeOfTag(tag: string): FileType | undefined {
  const language = languageOfTag(tag);
  return language ? `code:${language.name}` : fileTypes.get(tag.toLowerCase());
}

export function fileTypeOf(file: string): FileType | undefined {
  return fileTypeOfTag(path.extname(file).slice(1));
}

/** Whether the file is written for people, so that sentences in it are content. */
export function isDocument(file: string): boolean {
  const language = fileTypeOf(file);
  return language === "markdown" || language === "text" || /^(README|LICEN[CS]E|NOTICE)$/.test(path.basename(file));
}
