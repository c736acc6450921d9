import { lstatSync, readFileSync } from "node:fs";
import path from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import * as z from "zod";
import { entriesOf, git, gitOver, type Repository, tryGit } from "../../workspace/git.js";
import { pathInside } from "../../workspace/project-path.js";
import { generatedFolders } from "../../workspace/snapshot-tree.js";
import { withScratchFolder } from "../../workspace/with-scratch-folder.js";

export type Table = Record<string, unknown>;

const table = z.record(z.string(), z.unknown()).catch({});
const strings = z.array(z.unknown()).catch([]);

/** What package managers read of one tree, by paths from the repository's top. */
export class Manifests {
  private readonly tables = new Map<string, Table>();

  constructor(
    readonly files: ReadonlyMap<string, Buffer>,
    /** Of all the tree's files. */
    readonly paths: readonly string[],
  ) {}

  text(...parts: string[]): string {
    return this.files.get(path.posix.join(...parts))?.toString() ?? "";
  }

  table(...parts: string[]): Table {
    const file = path.posix.join(...parts);
    const parsed = this.tables.get(file) ?? parseTable(file, this.text(file));
    this.tables.set(file, parsed);
    return parsed;
  }
}

/** A missing manifest asks for nothing, and a broken one is for the gate to trip over. */
export function parseTable(file: string, text: string): Table {
  const parse: (text: string) => unknown = file.endsWith(".json")
    ? JSON.parse
    : /\.ya?ml$/.test(file)
      ? parseYaml
      : parseToml;
  try {
    return table.parse(parse(text.replace(/^\uFEFF/, "")));
  } catch {
    return {};
  }
}

export function valueAt(value: unknown, dotted: string): unknown {
  return dotted.split(".").reduce((inner, name) => table.parse(inner)[name], value);
}

export const tableOf = (value: unknown): Table => table.parse(value);
export const listOf = (value: unknown): unknown[] => strings.parse(value);
export const stringsOf = (value: unknown): string[] => listOf(value).filter((one) => typeof one === "string");

export async function revisionManifests(
  { top }: Repository,
  revision: string,
  isWanted: (file: string) => boolean,
): Promise<Manifests> {
  const entries = entriesOf(await git(top, ["ls-tree", "-r", "-z", "--full-tree", revision])).map((entry) => {
    const tab = entry.indexOf("\t");
    return { isFile: entry.startsWith("100"), id: entry.slice(12, tab), file: entry.slice(tab + 1) };
  });
  const wanted = entries.filter(({ isFile, file }) => isFile && isWanted(file));
  const files = new Map<string, Buffer>();
  const input = wanted.map(({ id }) => `${id}\n`).join("");
  let rest = input === "" ? Buffer.alloc(0) : (await tryGit(top, ["cat-file", "--batch"], { input })).stdout;
  for (const { file } of wanted) {
    const start = rest.indexOf("\n") + 1;
    const size = Number(rest.subarray(0, start).toString().split(" ")[2]);
    files.set(file, rest.subarray(start, start + size));
    rest = rest.subarray(start + size + 1);
  }
  const paths = entries.map(({ file }) => file);
  return new Manifests(files, paths);
}

/** Those of a copy as it is now. */
export async function copyManifests(
  repository: Repository,
  top: string,
  isWanted: (file: string) => boolean,
): Promise<Manifests> {
  const list = [
    "ls-files",
    "-z",
    "--others",
    "--exclude-standard",
    ...generatedFolders.map((one) => `--exclude=${one}`),
  ];
  const listed = await withScratchFolder((scratch) =>
    gitOver({ ...repository, prefix: "" }, top, path.join(scratch, "index"))(list),
  );
  return folderManifests(top, entriesOf(listed), isWanted);
}

export function folderManifests(top: string, paths: readonly string[], isWanted: (file: string) => boolean): Manifests {
  const files = paths.filter(isWanted).flatMap((file): [string, Buffer][] => {
    const bytes = readOwnFile(top, file);
    return bytes ? [[file, bytes]] : [];
  });
  return new Manifests(new Map(files), paths);
}

/** Never through a link: a project's code can make one to a file that it may not read. */
export function readOwnFile(top: string, file: string): Buffer | undefined {
  try {
    const place = path.join(top, file);
    return lstatSync(place).isFile() && pathInside(top, file) !== undefined ? readFileSync(place) : undefined;
  } catch {
    return undefined;
  }
}
