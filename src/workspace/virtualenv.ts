import { existsSync, readdirSync } from "node:fs";
import path from "node:path";

const usualNames = [".venv", "venv", "env"];

/** The names of a folder's virtualenvs, those with a usual name first. */
export function virtualenvsIn(folder: string): string[] {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const names = new Set([...usualNames, ...entries.flatMap((entry) => (entry.isFile() ? [] : entry.name))]);
  return [...names].filter((name) => existsSync(path.join(folder, name, "pyvenv.cfg")));
}

export function virtualenvIn(folder: string): string | undefined {
  const [name] = virtualenvsIn(folder);
  return name && path.join(folder, name);
}
