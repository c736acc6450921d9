import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";

/** The path of a file that ships with specproof, whether it runs from source or from its bundle. */
export function packageFile(file: string): string {
  return path.join(path.dirname(createRequire(import.meta.url).resolve("specproof/package.json")), file);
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
