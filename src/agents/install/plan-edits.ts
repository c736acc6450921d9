import { existsSync } from "node:fs";
import path from "node:path";
import { type Diagnostic, error, Refusal, warning } from "../../formats/diagnostic.js";
import { readAsset } from "../../workspace/package-file.js";
import { pathInside, relativePath } from "../../workspace/project-path.js";
import { readBytes, readTextIfPresent } from "../../workspace/read-text.js";
import { type Adapter, adapters, topOfRepository } from "./adapters.js";
import { editHooks, editJsonServer } from "./edit-json-settings.js";
import { editTomlServer } from "./edit-toml-server.js";

/** A file's text before and after. Undefined stands for no file. */
export interface FileEdit {
  file: string;
  before?: string;
  after?: string;
}

/** What is left of a file that held nothing but our entries, without its spaces. */
const husks = ["", "{}", '{"version":1}'];

const serversOf = ({ mcp, otherMcp }: Adapter): Adapter["mcp"][] => (otherMcp ? [mcp, otherMcp] : [mcp]);
const skillOf = ({ skills }: Adapter): string => `${skills}/specproof/SKILL.md`;

/** The edits that install specproof for an agent or, with no launcher, remove it. Nothing is written. */
export function planEdits(root: string, adapter: Adapter, launcher?: Launcher): FileEdit[] {
  const edits = new Map<string, FileEdit>();
  const edit = (named: string, change: (text: string, file: string) => string): void => {
    const file = realFile(root, named);
    const before = readTextIfPresent(root, file);
    const text = edits.get(file)?.after ?? before ?? "";
    const after = change(text, file);
    if (after === text) return;
    const isSpent = file === named ? husks.includes(after.replace(/\s/g, "")) : after === "";
    edits.set(file, { file, before, after: isSpent ? undefined : after });
  };
  const { hooks } = adapter;

  if (launcher) {
    const skill = `${readAsset("skills/specproof/SKILL.md", { command: launcher().join(" ") })}\n`;
    edit(skillOf(adapter), (text) => (text.replaceAll("\r\n", "\n") === skill ? text : skill));
  } else if (!isSkillShared(root, adapter)) edit(skillOf(adapter), () => "");

  for (const mcp of serversOf(adapter)) {
    const isShared = adapters.some(
      (other) =>
        other !== adapter &&
        serversOf(other).includes(mcp) &&
        other.hooks &&
        readBytes(root, other.hooks.file)?.includes("specproof"),
    );
    if (!launcher && isShared) continue;
    const entry = launcher && mcp.entry([...launcher(mcp.root), "mcp"]);
    edit(mcp.files.find((file) => existsSync(path.join(root, file))) ?? mcp.files[0], (text, file) =>
      (mcp.files[0].endsWith(".toml") ? editTomlServer : editJsonServer)(text, file, mcp.key, entry),
    );
  }

  if (hooks) {
    const isBelowTop = hooks.root === topOfRepository && !existsSync(path.join(root, ".git"));
    const words = launcher?.(isBelowTop ? undefined : hooks.root);
    const launch = words?.map((word, index) => (index === 0 ? word : `"${word}"`)).join(" ");
    edit(hooks.file, (text, file) => editHooks(text, file, hooks, launch));
  }
  return [...edits.values()];
}

function isSkillShared(root: string, adapter: Adapter): boolean {
  const skill = realFile(root, skillOf(adapter));
  return adapters
    .filter((other) => other !== adapter && pathInside(root, skillOf(other)) === skill)
    .some(({ mcp }) => mcp.files.some((file) => readBytes(root, file)?.includes("specproof")));
}

function realFile(root: string, file: string): string {
  const real = pathInside(root, file);
  if (real !== undefined) return real;
  const details = { file, fix: "replace the link with a file or folder of the project's own" };
  throw new Refusal(error("path_outside_project", `${file} leads out of the project through a link`, details));
}

/** The words that start specproof: from the project's folder, or from anywhere given the agent's name for that folder. */
type Launcher = (folder?: string) => string[];

/** The project's own copy, else the one on PATH. Never npx, which would fetch whatever a registry has under our name. */
export function findLauncher(root: string): { launcher: Launcher; diagnostics: Diagnostic[] } {
  const installed = findInstalled(root);
  if (installed !== undefined) {
    const script = relativePath(root, installed);
    return { launcher: (folder) => ["node", folder ? `${folder}/${script}` : script], diagnostics: [] };
  }
  // A package manager puts node_modules/.bin on PATH for one command only.
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.basename(folder) !== ".bin");
  const isOnPath = folders.some((folder) => existsSync(path.join(folder, "specproof")));
  const fix = "install it globally, or as a dependency of this project and then run this again";
  const missing = warning("not_on_path", "the agent will not find specproof, which is not on PATH", { fix });
  return { launcher: () => ["specproof"], diagnostics: isOnPath ? [] : [missing] };
}

/** A workspace may have hoisted it, as far as the top of the repository. */
function findInstalled(folder: string): string | undefined {
  const script = path.join(folder, "node_modules/specproof/dist/bin.cjs");
  if (existsSync(script)) return script;
  const isTop = existsSync(path.join(folder, ".git")) || folder === path.dirname(folder);
  return isTop ? undefined : findInstalled(path.dirname(folder));
}
