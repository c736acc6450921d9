import path from "node:path";
import { findImports, isCode, resolveImport } from "../../languages/index.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { isInProduct } from "./follow-scripts.js";

const { basename, dirname, join, parse } = path.posix;
const ofChecker =
  /^\.?((es|style|ox|markdown)lint|prettier|biome|xo|c8|nyc|ruff|rubocop|tsconfig)(rc(\.\w+)?|\.config\.\w+|\.(jsonc?|toml|ya?ml))$/;
const extension = /\b(?:extends?|inherit_from)["']?\s*[:=]\s*(\[[^\]]{0,2000}\]|(?:\s*- \S+)+|\S+)/g;
const mostFiles = 40;

/** The files that checkers' settings and these scripts import or extend, at any depth: rules that are kept elsewhere. */
export async function followSettings(project: ProjectFiles, scripts: Iterable<string>): Promise<Set<string>> {
  const paths = new Set(project.paths);
  const byDepth = (a: string, b: string): number => a.split("/").length - b.split("/").length;
  const settings = project.paths.filter((file) => ofChecker.test(basename(file))).sort(byDepth);
  const reached = new Set<string>();
  let level = [...new Set([...[...scripts].filter(isCode), ...settings])].slice(0, mostFiles);
  while (level.length > 0 && reached.size < mostFiles) {
    const texts = await Promise.all(level.map((file) => project.read(file).catch(() => undefined)));
    const named = new Set(level.flatMap((file, index) => filesNamedIn(file, texts[index] ?? "", paths)));
    level = [...named].filter((file) => !reached.has(file) && !isInProduct(file));
    for (const file of level) reached.add(file);
  }
  return reached;
}

function filesNamedIn(file: string, text: string, paths: ReadonlySet<string>): string[] {
  const extended = [...text.matchAll(extension)].flatMap(([, value = ""]) => value.match(/[\w.@/-]{2,}/g) ?? []);
  return [...findImports(file, text).map(({ module }) => module), ...extended].flatMap((name) => {
    const own = [join(dirname(file), name), resolveImport(file, name, paths)].find((one) => one && paths.has(one));
    if (own) return own;
    // A workspace's package of settings is known by its folder's name. A plain `config` may hold the product's too.
    const parts = name.startsWith(".") ? [] : name.split("/");
    const folder = parts.find((part) => part.includes("config"));
    if (folder === undefined) return [];
    const isMeant = (one: string): boolean =>
      /lint|prettier/.test(folder) || parse(one).name === parse(parts.at(-1) ?? "").name;
    return [...paths].filter(
      (one) => basename(dirname(one)) === folder && paths.has(join(dirname(one), "package.json")) && isMeant(one),
    );
  });
}
