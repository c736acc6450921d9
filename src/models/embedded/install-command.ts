import { existsSync } from "node:fs";
import path from "node:path";
import { quote } from "shell-quote";

/** The one command that puts a package where the specproof in `folder` will find it. */
export function installCommand(folder: string, peer: string): string {
  const parts = path.resolve(folder).split(path.sep);
  const modules = parts.indexOf("node_modules");
  // With --no-save alone, npm skips a package that the manifest lists as an optional peer.
  if (modules < 0) return `npm install --no-save --save-dev --prefix ${quote([folder])} ${peer}`;

  const owner = parts.slice(0, modules).join(path.sep);
  const has = (file: string): boolean => existsSync(path.join(owner, file));
  if (parts.includes(".pnpm")) {
    return parts.includes("global")
      ? `pnpm add --global ${peer}`
      : `pnpm --dir ${quote([owner])} add --save-dev ${peer}`;
  }
  if (has("yarn.lock")) return `yarn --cwd ${quote([owner])} add --dev ${peer}`;
  if (has("package.json")) return `npm install --save-dev --prefix ${quote([owner])} ${peer}`;
  const prefix = path.basename(owner) === "lib" ? path.dirname(owner) : owner;
  return `npm install --global --prefix ${quote([prefix])} ${peer}`;
}
