import path from "node:path";
import { parse } from "dotenv";
import type { ProjectFiles } from "../../workspace/project-files.js";

export type Values = Record<string, string>;

export interface FolderVariables {
  folder: string;
  values: Values;
}

/** What a settings file would hold, if the user made it as the project tells them to. */
export interface Example {
  file: string;
  text: string;
}

/** CI's `cp .env.ci .env`, or with no source its `touch .env`. */
export interface Copied {
  file: string;
  source?: string;
}

const envName = /(^|\/)(\.env(rc|[._-][^/]*)?|[^/]+\.env|\.flaskenv|\.dev\.vars)$/i;
const exampleMark = /[._-](example|sample|template|dist|tpl)(?=$|\.)|(?<=^|\/)(example|sample|template)(?=\.env$)/i;
const notSettings = /\.([cm]?[jt]s|json|ya?ml|toml|py|php|md|enc|gpg|vault)$|[._-](example|sample)[._-]/i;
const asideFolder = /(^|\/)(_*fixtures?_*|testdata|examples?|samples?|docs?|deploy\w*|templates?|vendor)\//i;
const otherStage = /(^|[/._-])(prod|production|staging|live|backup|bak|old)([._-][^/]*)?$/i;

export const isEnvFile = (file: string): boolean =>
  envName.test(file) && !exampleMark.test(file) && !notSettings.test(file);

/** False for a file of another stage, or of something that the project only shows or tests with. */
export const isForTests = (file: string): boolean => !asideFolder.test(file) && !otherStage.test(file);

export async function readExamples(files: ProjectFiles, copies: Copied[]): Promise<Example[]> {
  const shown = files.paths
    .filter((source) => exampleMark.test(source) && isForTests(source))
    .map((source) => ({ source, file: source.replace(exampleMark, "").replace(/(^|\/)env$/, "$1.env") }));
  const wanted = [...copies, ...shown].filter(
    ({ file, source }) => isEnvFile(file) && (source === undefined || files.paths.includes(source)),
  );
  return Promise.all(
    wanted
      .filter(({ file }, index) => wanted.findIndex((other) => other.file === file) === index)
      .map(async ({ file, source }) => ({ file, text: (source && (await files.read(source).catch(() => ""))) ?? "" })),
  );
}

/** To a shell, Compose and Python, a `#` within a word starts no comment, and passwords often have one. */
export function parseEnv(text: string): Values {
  return mapValues(parse(text.replace(/(?<=[^\s"'`])#/g, "\0")), (value) => value.replaceAll("\0", "#"));
}

/** Whether a shell is meant to read it, so that the code expects variables and not a file. */
export const isSourced = (file: string, text: string): boolean =>
  path.posix.basename(file) === ".envrc" || /^export \w+=/m.test(text);

/**
 * Only the values, with no comment. Each is exported and quoted as in `original` where that holds it, since readers
 * differ on both: Docker keeps quotes, and a shell expands nothing within single ones.
 */
export function formatEnv(values: Values, original: string): string {
  const line = ([key, value]: [string, string]): string => {
    const written = new RegExp(`^[ \\t]*(export +)?${key.replaceAll(".", "\\.")}[ \\t]*=[ \\t]*(["'\`]?)`, "m");
    const [, exported = "", quote = ""] = written.exec(original) ?? [];
    // A quote that is left open would swallow the next lines.
    const fits = (mark: string): boolean => !new RegExp(mark ? `(?<!\\\\)${mark}` : "^[\"'`]").test(value);
    const forms = [quote, '"', "'", "`", ""]
      .filter(fits)
      .map((mark) => `${exported}${key}=${mark}${mark === '"' ? value.replaceAll("\n", "\\n") : value}${mark}\n`);
    return forms.find((form) => parseEnv(form)[key] === value) ?? "";
  };
  return Object.entries(values).map(line).join("");
}

/** Fills in `$NAME`, `${NAME}` and `${NAME:-default}`, as Compose and most dotenv readers do. */
export function interpolate(text: string, values: Values, depth = 0): string {
  const reference = /\$(?:\$|([A-Z_][A-Z\d_]*)\b|\{(\w+)(?:(:?)([-?])((?:[^{}]|\{[^{}]*\})*))?\})/g;
  return text.replace(
    reference,
    (written, bare?: string, braced?: string, colon?: string, sign?: string, rest = "") => {
      const name = bare ?? braced;
      if (name === undefined) return "$";
      const value = Object.hasOwn(values, name) ? values[name] : undefined;
      if (bare && value === undefined) return written;
      const chosen = sign === "-" && (value === undefined || (colon && value === "")) ? rest : (value ?? "");
      return depth < 4 ? interpolate(chosen, values, depth + 1) : "";
    },
  );
}

export function mapValues(values: Values, change: (value: string, key: string) => string | undefined): Values {
  return Object.fromEntries(
    Object.entries(values).flatMap(([key, value]) => {
      const changed = change(value, key);
      return changed === undefined ? [] : [[key, changed]];
    }),
  );
}
