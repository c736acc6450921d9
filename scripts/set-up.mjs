// Makes a fresh clone ready: installs when the lockfile is newer than the last install, then builds.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modified = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modified("package-lock.json") > modified("node_modules/.package-lock.json")) {
  execSync("npm ci --include=dev --ignore-scripts", { stdio: "inherit" });
}
execSync("node scripts/build.mjs --types", { stdio: "inherit" });
