import { readFileSync, statSync } from "node:fs";
import path from "node:path";
import type { Disguise } from "../../workspace/carry-files.js";
import { mayBeSecret } from "../../workspace/list-needed-files.js";
import { isWithin, relativePath } from "../../workspace/project-path.js";
import type { Site } from "../provision.js";
import { createStandIn, isSecretName } from "./stand-in.js";

const holdsSettings = /settings|conf|local|database|\.(ini|ya?ml|toml|properties|cfg)$/i;
const hasBareValues = /\.(ini|ya?ml|properties|cfg|conf)$/i;
const largestFile = 64 * 1024;
const setting =
  /(?<![\w.-])([\w.-]{1,100})(["'\]]{0,2}[ \t]*(?::|=>?)[ \t]*)(?:(["'])(.*?)\3|([^\s"'<[{|>&*$#][^\s]*))/g;
const url = /\b\w[\w+]{1,30}:\/\/[^\s"']+/g;

/**
 * How the user's ignored files are shown to a model's code: a secret one not at all, and one of settings with its
 * secrets made up. A project's `carry` cannot change that. Only the user can.
 */
export function disguiseFor({ root, byModel, allowRead = [] }: Omit<Site, "folder">): Disguise | undefined {
  if (!byModel) return undefined;
  const standIn = createStandIn(root);
  const isSecretAt = (file: string): boolean =>
    isWithin(root, file) && file !== root && (mayBeSecret(relativePath(root, file)) || isSecretAt(path.dirname(file)));

  return (file) => {
    if (allowRead.some((allowed) => isWithin(path.resolve(root, allowed), file))) return undefined;
    if (isSecretAt(file)) return { text: undefined };
    const stats = holdsSettings.test(relativePath(root, file)) ? statSync(file, { throwIfNoEntry: false }) : undefined;
    const real = stats?.isFile() && stats.size <= largestFile ? readFileSync(file, "utf8") : "";
    const text = real
      .replace(url, (address) => (address.includes("@") ? standIn(address, "url") : address))
      .replace(setting, (whole, name: string, sign: string, quote = "", quoted?: string, bare = "") => {
        const isValue = quoted !== undefined || hasBareValues.test(file);
        return isValue && isSecretName(name) ? name + sign + quote + standIn(quoted ?? bare, name) + quote : whole;
      });
    return text === real || real.includes("\0") ? undefined : { text };
  };
}
