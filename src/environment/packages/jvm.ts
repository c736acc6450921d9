import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import path from "node:path";
import { pathInside } from "../../workspace/project-path.js";
import type { Place, Provision } from "../provision.js";
import { inHome, namesIn, toolCache } from "./user-folders.js";

export const jvmManifests = /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/;

/** Maven and Gradle fetch by running a project's plugins, so they never get network. They read what the user has. */
export function provideJvm({ root, confined, ownNetwork, allowNet = [] }: Place): Provision {
  // Maven's own JVM ends before its optimising compiler has paid off. Tests run in another.
  const { MAVEN_OPTS = "-XX:TieredStopAtLevel=1" } = process.env;
  if (!confined) return { variables: { MAVEN_OPTS } };
  const users = process.env.GRADLE_USER_HOME ?? inHome(".gradle");
  const home = toolCache(root, "gradle");
  linkDistributions(users, home);
  const isOffline = ownNetwork && allowNet.length === 0;
  // Maven notes which repository each file came from, and the settings that name those hold credentials.
  const anyOrigin = "-Daether.enhancedLocalRepository.trackingFilename=none";
  const hasModules = existsSync(path.join(users, "caches/modules-2"));
  return {
    reads: [
      ...["repository", "wrapper", "toolchains.xml"].map((name) => inHome(".m2", name)),
      ...["caches/modules-2", "wrapper/dists", "jdks"].map((name) => path.join(users, name)),
    ],
    variables: {
      MAVEN_OPTS: `${MAVEN_OPTS} ${anyOrigin}`,
      GRADLE_USER_HOME: home,
      GRADLE_RO_DEP_CACHE: hasModules ? path.join(users, "caches") : undefined,
      SPECPROOF_JVM_OFFLINE: isOffline ? "1" : undefined,
    },
  };
}

/** The wrapper writes a lock beside each distribution, so it is given a folder of links to the rest. */
function linkDistributions(users: string, home: string): void {
  const inside = (folder: string): string[] => namesIn(path.join(users, folder)).map((name) => path.join(folder, name));
  for (const file of inside("wrapper/dists").flatMap(inside).flatMap(inside)) {
    const folder = path.join(home, path.dirname(file));
    if (file.endsWith(".lck") || namesIn(folder).includes(path.basename(file))) continue;
    if (pathInside(home, folder) === undefined) continue;
    mkdirSync(folder, { recursive: true });
    symlinkSync(path.join(users, file), path.join(home, file));
  }
}
