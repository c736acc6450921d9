import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { error, Refusal } from "../formats/diagnostic.js";
import type { MissionFile, MissionFiles } from "../formats/mission/mission-schema.js";
import { packageFile } from "./package-file.js";
import { pathInside, relativePath } from "./project-path.js";
import { readTextIfPresent } from "./read-text.js";

const projectHomes = [".kittify/overrides/missions", ".kittify/missions"];

/** A mission's files. Each comes from the first folder that has it: overrides, the project's own, built in. */
export function missionFiles(root: string, key: string): MissionFiles {
  return filesIn(root, [...projectHomes.map((home) => path.join(root, home, key)), builtInFolder(key)]);
}

export function builtInFiles(root: string, key: string): MissionFiles {
  return filesIn(root, [builtInFolder(key)]);
}

/** The files that go with those in `folder`: its own first, then what a project's mission falls back on. */
export function filesAround(root: string, folder: string): MissionFiles {
  const own = path.resolve(root, folder);
  const [, home, key] = /^(.*)\/\.kittify\/(?:overrides\/)?missions\/([^/]+)$/.exec(own.replaceAll("\\", "/")) ?? [];
  if (home === undefined || key === undefined) return filesIn(root, [own]);
  return filesIn(root, [own, ...projectHomes.map((place) => path.join(home, place, key)), builtInFolder(key)]);
}

export function listMissionKeys(root: string): string[] {
  const homes = [...projectHomes.map((home) => path.join(root, home)), builtInFolder("")].filter(existsSync);
  const keys = homes.flatMap((home) =>
    readdirSync(home).filter((key) => existsSync(path.join(home, key, "mission-runtime.yaml"))),
  );
  return [...new Set(keys)].sort();
}

const builtInFolder = (key: string): string => packageFile(`assets/missions/${key}`);

function filesIn(root: string, folders: string[]): MissionFiles {
  const own = folders[0] ?? root;
  return {
    find(name) {
      const folder = folders.find((candidate) => existsSync(path.join(candidate, name)));
      return folder === undefined ? undefined : open(root, folder, name);
    },
    contentTemplates() {
      const folder = path.join(own, "templates");
      const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".md")) : [];
      return names
        .sort()
        .map((name) => ({ name: `templates/${name}`, file: relativePath(root, path.join(folder, name)) }));
    },
  };
}

/** A template ends up in a prompt, so a link must not bring in a file from elsewhere. */
function open(root: string, folder: string, name: string): MissionFile | undefined {
  const absolute = path.join(folder, name);
  const file = relativePath(root, absolute);
  const namedInProject = !file.startsWith("../") && !path.isAbsolute(file);
  const builtIn = folder.startsWith(builtInFolder(""));
  if (pathInside(folder, name) === undefined || (namedInProject && !builtIn && pathInside(root, file) === undefined)) {
    const message = `${name} leads out of the mission's folder or the project`;
    throw new Refusal(error("path_outside", message, { file, fix: "put the file itself in the mission's folder" }));
  }
  const text = readTextIfPresent(root, absolute);
  return text === undefined ? undefined : { file, text, builtIn };
}
