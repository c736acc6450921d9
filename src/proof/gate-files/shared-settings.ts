import path from "node:path";
import { fieldsOf } from "../../formats/json/is-record.js";
import { parseJson } from "../../formats/json/parse-json.js";
import type { Change } from "../../workspace/list-changes.js";

/** An edit of a file that holds both the settings of tools and what the code needs, such as its dependencies. */
interface SharedEdit {
  /** The tools whose settings differ, and `scripts` for a called script that does. */
  tools: string[];
  /** The change's text, with those settings as the base has them. Absent where the file is gone. */
  restored?: string;
}

interface Wanted {
  /** By default, every tool. */
  tools?: RegExp;
  /** Of a package.json's scripts, those that a gate calls. */
  calls?: ReadonlySet<string>;
}

const describesPackage =
  /ependencies|^(name|version|description|keywords|author|contributors|license|repository|bugs|homepage|funding|private|type|main|module|browser|types|typings|typesVersions|bin|files|exports|imports|sideEffects|engines|packageManager|workspaces|overrides|resolutions|pnpm|publishConfig|scripts|babel|browserslist|prisma)$/;
/** The compiler options that say what is an error. The others say what the code is, and where. */
const judgesTypes = /^(strict|no(?!Emit$|Lib|Resolve)|allowUn|alwaysStrict|checkJs|skip|exact|useUnknown|suppress)/;
const packagesPython =
  /^(poetry|uv|pdm|hatch|flit|setuptools.*|maturin|pixi|metadata|options|bdist_wheel|egg_info|bumpversion)$/;

/** By a file's name, the tool that the section with this header sets. */
const toolOfSection: Record<string, (header: string) => string | undefined> = {
  "pyproject.toml": (header) => /^tool\.([\w-]+)/.exec(header)?.[1],
  "setup.cfg": (header) => /^(?:tool:)?([\w]+)/.exec(header)?.[1],
  "tox.ini": (header) => /^(?:tool:)?([\w]+)/.exec(header)?.[1]?.replace("testenv", "tox"),
  "Cargo.toml": (header) => (/^(workspace\.)?lints\b/.test(header) ? "cargo" : undefined),
};

/** Undefined for any other file, which is a tool's or the code's as a whole. */
export function readSharedEdit(change: Change, { tools = /./, calls }: Wanted = {}): SharedEdit | undefined {
  const { file, status, before = "", after = "" } = change;
  const name = path.posix.basename(file);
  const toolOf = Object.hasOwn(toolOfSection, name) ? toolOfSection[name] : undefined;
  if (toolOf) {
    const edit = restoreSections(before, after, (header) => {
      const tool = toolOf(header);
      return tool !== undefined && !packagesPython.test(tool) && tools.test(tool) ? tool : undefined;
    });
    return change.after === undefined ? { tools: edit.tools } : edit;
  }
  const isCompilers = /^[tj]sconfig.*\.json$/.test(name);
  if (name !== "package.json" && !isCompilers) return undefined;
  if (status !== "modified" || change.after === undefined) return { tools: [] };

  const [was, now] = [fieldsOf(parseJson(before, file).value), fieldsOf(parseJson(after, file).value)];
  const inner = isCompilers ? "compilerOptions" : "scripts";
  const top = restoreKeys(was, now, (key) =>
    isCompilers ? /^(extends|include|exclude|files)$/.test(key) : !describesPackage.test(key) && tools.test(key),
  );
  const nested = restoreKeys(fieldsOf(was[inner]), fieldsOf(now[inner]), (key) =>
    isCompilers ? judgesTypes.test(key) : calls?.has(key) === true,
  );
  const edited = [...top.keys, ...(nested.keys.length > 0 ? [inner] : [])];
  const indent = /^[ \t]+/m.exec(after)?.[0];
  return {
    tools: isCompilers ? edited.slice(0, 1).flatMap(() => (tools.test("tsc") ? "tsc" : [])) : edited,
    restored: `${JSON.stringify({ ...top.fields, [inner]: nested.fields }, null, indent)}\n`,
  };
}

type Fields = Record<string, unknown>;

function restoreKeys(
  was: Fields,
  now: Fields,
  isSetting: (key: string) => boolean,
): { keys: string[]; fields: Fields } {
  const differs = (key: string): boolean => JSON.stringify(was[key]) !== JSON.stringify(now[key]);
  const keys = Object.keys({ ...was, ...now }).filter((key) => isSetting(key) && differs(key));
  return { keys, fields: { ...now, ...Object.fromEntries(keys.map((key) => [key, was[key]])) } };
}

function restoreSections(before: string, after: string, toolOf: (header: string) => string | undefined): SharedEdit {
  const [was = [], now = []] = [before, after].map((whole) =>
    whole.split(/^(?=\[)/m).map((text) => ({ text, tool: toolOf(/^\[+\s*(.*)/.exec(text)?.[1] ?? "") })),
  );
  const essence = (sections: typeof was, tool: string): string =>
    sections.map((one) => (one.tool === tool ? one.text.replace(/^\s*#.*|[\s"',]/gm, "") : "")).join("");
  const tools = [...new Set([...was, ...now].flatMap(({ tool }) => tool ?? []))].filter(
    (tool) => essence(was, tool) !== essence(now, tool),
  );
  const isEdited = ({ tool }: (typeof was)[number]): boolean => tool !== undefined && tools.includes(tool);
  const kept = [...now.filter((one) => !isEdited(one)), ...was.filter(isEdited)];
  return { tools, restored: kept.map(({ text }) => (text.endsWith("\n") ? text : `${text}\n`)).join("") };
}
