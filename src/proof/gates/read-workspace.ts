import path from "node:path";
import picomatch from "picomatch";
import { parse } from "yaml";
import * as z from "zod";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { type Manifest, readManifest } from "./read-manifest.js";

export interface WorkspacePackage {
  folder: string;
  manifest: Manifest;
}

/** The packages of an npm, Yarn or pnpm workspace, each after those that it depends on. */
export async function readWorkspace(files: ProjectFiles): Promise<WorkspacePackage[]> {
  const patterns = [...(await pnpmPatterns(files)), ...((await manifestIn(files, "."))?.workspaces ?? [])];
  const globs = (negated: boolean) =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === negated)
      .map((pattern) => path.posix.join(pattern.replace(/^!/, ""), "package.json"));
  if (globs(false).length === 0) return [];
  const isMember = picomatch(globs(false), { ignore: [...globs(true), "package.json", "**/node_modules/**"] });
  const packages: WorkspacePackage[] = [];
  for (const file of files.paths.filter((file) => isMember(file)).sort()) {
    const folder = path.posix.dirname(file);
    const manifest = await manifestIn(files, folder);
    if (manifest) packages.push({ folder, manifest });
  }
  return inBuildOrder(packages);
}

async function manifestIn({ read }: ProjectFiles, folder: string): Promise<Manifest | undefined> {
  const file = path.posix.join(folder, "package.json");
  const text = await read(file);
  try {
    return text === undefined ? undefined : readManifest(text);
  } catch {
    // A broken manifest is for the gate to trip over. Its package's old tests then count as not run.
    return undefined;
  }
}

async function pnpmPatterns({ read }: ProjectFiles): Promise<string[]> {
  const text = (await read("pnpm-workspace.yaml")) ?? "";
  const document: unknown = parse(text, { logLevel: "silent" });
  return z.object({ packages: z.array(z.string()) }).safeParse(document).data?.packages ?? [];
}

function inBuildOrder(packages: WorkspacePackage[]): WorkspacePackage[] {
  const byName = new Map(packages.map((one) => [one.manifest.name, one]));
  const seen = new Set<WorkspacePackage>();
  const visit = (one: WorkspacePackage | undefined): WorkspacePackage[] => {
    if (!one || seen.has(one)) return [];
    seen.add(one);
    const needs = [...one.manifest.dependencies.keys(), ...one.manifest.devDependencies.keys()];
    return [...needs.flatMap((name) => visit(byName.get(name))), one];
  };
  return packages.flatMap(visit);
}
