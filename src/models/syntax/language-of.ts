import path from "node:path";

/** Each language's extensions and fence tags. JavaScript and TypeScript are one, since models tag either as the other. */
const names = {
  script: "js mjs cjs jsx ts mts cts tsx javascript typescript node",
  python: "py pyi pyw python python3",
  json: "json jsonc webmanifest code-workspace",
  yaml: "yaml yml",
  toml: "toml",
  go: "go golang",
  rust: "rs rust",
  shell: "sh bash shell",
  terminal: "console terminal shell-session output powershell cmd zsh",
  markdown: "md mdx markdown",
  text: "txt text plaintext plain rst adoc",
  diff: "diff patch",
  markup: "html htm xml svg vue svelte astro",
  style: "css scss less",
  braces: "c h cc cpp hpp c++ cs csharp java kt kotlin swift php dart scala",
  ruby: "rb ruby",
  sql: "sql",
};

export type Language = keyof typeof names;

const isLanguage = (name: string): name is Language => name in names;
const languages = new Map(
  Object.keys(names)
    .filter(isLanguage)
    .flatMap((language) => names[language].split(" ").map((name) => [name, language] as const)),
);

export function languageOfTag(tag: string): Language | undefined {
  return languages.get(tag.toLowerCase());
}

export function languageOf(file: string): Language | undefined {
  return languageOfTag(path.extname(file).slice(1));
}

/** Whether the file is written for people, so that sentences in it are content. */
export function isDocument(file: string): boolean {
  const language = languageOf(file);
  return language === "markdown" || language === "text" || /^(README|LICEN[CS]E|NOTICE)$/.test(path.basename(file));
}
