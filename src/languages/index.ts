import path from "node:path";
import { go } from "./go.js";
import { java } from "./java.js";
import { javascript } from "./javascript/index.js";
import type { Import, Language, NamedImport } from "./language.js";
import { python } from "./python/index.js";
import { rust } from "./rust.js";

export const languages: readonly Language[] = [javascript, python, go, rust, java];

const byTag = new Map(languages.flatMap((language) => language.tags.map((tag) => [tag, language] as const)));

export function languageOfTag(tag: string): Language | undefined {
  return byTag.get(tag.toLowerCase());
}

export function languageOf(file = ""): Language | undefined {
  return languageOfTag(path.extname(file).slice(1));
}

const otherCode = /\.(?:kt|rb|php|cs|swift|c|h|cc|cpp|sh|vue|svelte)$/;

/** Source code, also in a language of which nothing more is known. */
export function isCode(file: string): boolean {
  return languageOf(file) !== undefined || otherCode.test(file);
}

const testFolders = new Set(["test", "tests", "__tests__", "__mocks__", "__snapshots__", "__fixtures__", "testdata"]);
const testNames = [...languages.map(({ testFiles }) => testFiles), /_(spec|test)\.rb$/, /\.snap(shot)?$/];

/** Whether a project-relative path is a test, or a helper, fixture or snapshot in a test folder. */
export function isTestFile(file: string): boolean {
  const folders = file.split("/");
  const name = folders.pop() ?? "";
  const isInTestFolder = folders.some((folder) => testFolders.has(folder)) || isAmongBrowserTests(folders, name);
  return isInTestFolder || testNames.some((pattern) => pattern.test(name));
}

const sourceFolders = new Set(["src", "lib", "pkg", "internal"]);

/** Among sources, `e2e` may as well be end-to-end encryption. Only a JavaScript package keeps such tests below the top. */
function isAmongBrowserTests(folders: string[], name: string): boolean {
  const at = folders.indexOf("e2e");
  if (at <= 0) return at === 0;
  const mayServeThem = languageOf(name) === javascript || !isCode(name);
  return mayServeThem && !folders.slice(0, at).some((folder) => sourceFolders.has(folder));
}

export function listImports(file: string, text: string): Import[] {
  return languageOf(file)?.imports?.list(file, text) ?? [];
}

/** Components hold their imports in a script. */
export const importsOf = (file: string) => (/\.(?:vue|svelte)$/.test(file) ? javascript : languageOf(file))?.imports;

export function findImports(file: string, text: string): NamedImport[] {
  return importsOf(file)?.find(text) ?? [];
}

/** The file of the project that `from` means by `module`, if there is one. */
export function resolveImport(from: string, module: string, files: { has(path: string): boolean }): string | undefined {
  return importsOf(from)
    ?.places(from, module)
    .find((place) => files.has(place));
}

/** The tests that live in a source file, each without its layout. Documents may hold doctests. */
export function listInlineTests(file: string, text = ""): string[] {
  const language = /\.(rst|md|txt)$/.test(file) ? python : languageOf(file);
  const squeeze = (piece: string): string => piece.replace(/\s+/g, "").replace(/,(?=[)\]}])/g, "");
  return (language?.tests.inline?.(text.replaceAll("\r", "")) ?? []).map(squeeze).map(trimBraces).filter(Boolean);
}

/** The last test of a module also holds the module's closing brace, until another test is added after it. */
function trimBraces(text: string): string {
  let end = text.length;
  while (text[end - 1] === "}") end--;
  return text.slice(0, end);
}
