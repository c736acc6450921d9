import path from "node:path";
import picomatch from "picomatch";
import { fileTypeOf } from "../../languages/file-types.js";
import { isCode, isTestFile } from "../../languages/index.js";
import type { Gate } from "../../runners/runner.js";
import type { ProjectFiles } from "../../workspace/project-files.js";
import { filesIn, scriptsIn } from "../gates/read-package.js";

/** What a gate's command leads to. It errs towards too much: a name counts wherever a script has it. */
export interface Reach {
  /** The scripts that it names, at any depth. */
  scripts: Set<string>;
  /** By package.json, the scripts that are called and were not written out. */
  calls: Map<string, Set<string>>;
  /** All their text, which tells the tools that the gate starts. */
  text: string;
}

interface Script {
  text: string;
  /** Where its paths may start. */
  folders: string[];
  /** It lies among the tests, so what it calls may be the product. */
  isTest?: boolean;
}

const mostScripts = 60;
const { basename, dirname, join } = path.posix;

/** Follows the names in a gate's command from file to file. No script is parsed, so it may be in any language. */
export async function followScripts(project: ProjectFiles, gate: Gate): Promise<Reach> {
  const { folder = ".", script, packages = {} } = gate;
  const reach: Reach = { scripts: new Set(), calls: new Map(), text: "" };
  const pending: Script[] = [
    { text: script, folders: [folder] },
    ...Object.entries(packages).map(([key, text]) => ({ text, folders: [join(folder, key.split(": ")[0] ?? "")] })),
  ];
  const paths = new Set(project.paths);
  const onlyChecks = gate.name === "lint" || gate.name === "typecheck";
  for (const { text, folders, isTest } of pending) {
    reach.text += `${text}\n`;
    const words = text.replace(/^\s*(#|\/\/).*/gm, "").match(/[\w.*@/-]+(:[\w*:-]+)?/g) ?? [];
    const homes = [...new Set(folders.flatMap((home) => [home, ...words.map((word) => join(home, word, "."))]))];
    for (const file of scriptsNamed(words, folders, homes, project.paths, onlyChecks)) {
      if (reach.scripts.has(file) || reach.scripts.size >= mostScripts) continue;
      const isProduct = isShell(file) && (isTest ? !scriptFolder.test(file) : isInProduct(file));
      if (isProduct && !checksSomething.test(file) && !recipes.test(basename(file)) && !file.endsWith(".mk")) continue;
      reach.scripts.add(file);
      const inner = (await project.read(file).catch(() => undefined)) ?? "";
      pending.push({ text: inner, folders: [...new Set([...folders, dirname(file)])], isTest: isTestFile(file) });
    }
    if (!words.some((word) => callsScripts.test(word))) continue;
    for (const home of homes.filter((one) => paths.has(join(one, "package.json")))) {
      const called = reach.calls.get(join(home, "package.json")) ?? new Set();
      reach.calls.set(join(home, "package.json"), called);
      for (const [name, inner] of await scriptsIn(filesIn(project, home))) {
        if (called.has(name) || !words.some((word) => isCalled(name, word))) continue;
        called.add(name);
        pending.push({ text: inner, folders: [home] });
      }
    }
  }
  return reach;
}

const callsScripts = /^(npm|pnpm|yarn|bun|--run|run-[sp]|npm-run-all|concurrently|turbo|nx|lerna|wireit)$/;

function isCalled(script: string, word: string): boolean {
  const name = word.replace(/^(npm|pnpm|yarn):/, "");
  const isPattern = name.includes(":*") && script.startsWith(name.slice(0, name.indexOf("*")));
  return isPattern || [name, `pre${name}`, `post${name}`].includes(script);
}

/** What `make`, `just`, `nox`, `task` and their like read unasked. */
const recipes = /^(?:gnu)?(make|just|nox|task|rake|gulp|grunt|mage)file(\.\w+)?$|^\.?(tox)\.(ini|toml)$/i;
const scriptFolder = /(^|\/)(\.?(scripts?|ci)|tools?|tooling|tasks|hack|build|dev)\//;
const checksSomething = /test|spec|check|lint|cover|verif|unit|\bci\b/i;
const loadsFile = /^(--(import|require|loader|config|test-global-setup)|-r|-c)$/;
const interpreter = /^(node|tsx|ts-node|bun|deno|python[\d.]*|ruby)$/;

/** What a gate that only checks has an interpreter run is its script, whatever it is called. */
function scriptsNamed(
  words: string[],
  folders: string[],
  homes: string[],
  paths: readonly string[],
  onlyChecks: boolean,
): string[] {
  const programs = new Set(words.map((word) => word.replace(/^MAKE$/, "make")));
  // A word that starts with a slash is what follows a variable, as in `$(dirname "$0")/unit.sh`.
  const placesOf = (word: string): string[] => folders.map((folder) => join(folder, word));
  const named = new Set(words.flatMap(placesOf));
  const run = new Set(
    words.flatMap((word, index) => {
      const previous = words[index - 1] ?? "";
      const isCheck = (index === 0 || interpreter.test(previous)) && checksSomething.test(word);
      const isStarted = onlyChecks && interpreter.test(previous) && !isInProduct(word);
      return isCheck || isStarted || loadsFile.test(previous) ? placesOf(word) : [];
    }),
  );
  const names = new Set(words.map((word) => basename(word)));
  const globs = words.filter((word) => word.includes("*") && /\w/.test(word)).flatMap(placesOf);
  const isGlobbed = picomatch(globs, { dot: true });
  const isHome = new Set(homes);
  return paths.filter((file) => {
    const [, tool, , other] = recipes.exec(basename(file)) ?? [];
    const program = (tool ?? other)?.toLowerCase();
    if (program && programs.has(program) && isHome.has(dirname(file))) return true;
    if (isShell(file)) return named.has(file) || isGlobbed(file) || (file.includes(".") && names.has(basename(file)));
    if (isTestFile(file)) return false;
    return run.has(file) || (isCode(file) && scriptFolder.test(file) && named.has(file));
  });
}

export function isInProduct(file: string): boolean {
  return /(^|\/)(src|lib|bin|libexec)\//.test(file) && !scriptFolder.test(file);
}

/** A script of the shell or of make. A file with no extension is taken for one, unless it is named like LICENSE. */
export function isShell(file: string): boolean {
  return fileTypeOf(file) === "shell" || /\.(mk|make|mak|just)$|(^|\/)([^./]*[a-z][^./]*|Makefile\.\w+)$/.test(file);
}
