import { existsSync, readFileSync } from "node:fs";
import path from "node:path";

const packageAbove = (folder: string): string =>
  existsSync(path.join(folder, "package.json")) || folder === path.dirname(folder)
    ? folder
    : packageAbove(path.dirname(folder));

const home = packageAbove(import.meta.dirname);

/** The path of a file that ships with specproof, whether it runs from source or from its bundle. */
export function packageFile(file: string): string {
  return path.join(home, file);
}

const assets = new Map<string, string>();

/** The text of a file under assets/, with each `{{name}}` filled in. Values are never expanded again. */
export function readAsset(file: string, values: Record<string, string> = {}): string {
  const text = assets.get(file) ?? readFileSync(packageFile(`assets/${file}`), "utf8").trimEnd();
  assets.set(file, text);
  return text.replace(/\{\{(\w+)\}\}/g, (slot: string, name: string) => values[name] ?? slot);
}

export function packageVersion(): string {
  return JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;
}
