import { parse, stringify, TomlError } from "smol-toml";
import { error, Refusal } from "../../formats/diagnostic.js";
import { isRecord } from "../../formats/json/is-record.js";
import { keepFlags } from "./adapters.js";

type Table = Record<string, unknown>;

/**
 * Sets our fields of the server's table or, with no entry, removes it. No library edits TOML and keeps its comments,
 * so this edits lines, and then proves by parsing that nothing else has changed.
 */
export function editTomlServer(text: string, file: string, key: string, ours?: Table): string {
  const document = readToml(text, file);
  const servers = isRecord(document[key]) ? document[key] : {};
  const { specproof: present, ...others } = servers;
  const entry = ours && keepFlags(ours, present);
  const specproof = entry && { ...(isRecord(present) ? present : {}), ...entry };
  const wanted = canonical({ ...document, [key]: { ...others, specproof } }, key);
  if (wanted === canonical(document, key)) return text;

  const name = `${key}.specproof`;
  const edited = entry && present === undefined ? append(text, name, entry) : rewrite(text, name, entry, present);
  try {
    if (canonical(readToml(edited, file), key) === wanted) return edited;
  } catch (thrown) {
    if (!(thrown instanceof Refusal)) throw thrown;
  }
  const fix = `write each server as a table of its own, such as [${name}], with one line for each value`;
  throw new Refusal(
    error("invalid_settings", `${key} is written in a way that cannot be edited safely`, { file, fix }),
  );
}

const lineOf = ([field, value]: [string, unknown]): string => stringify({ [field]: value }).trim();

function append(text: string, name: string, entry: Table): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const table = [`[${name}]`, ...Object.entries(entry).map(lineOf), ""].join(eol);
  return text === "" ? table : text + eol + table;
}

function rewrite(text: string, name: string, entry: Table | undefined, present: unknown): string {
  const missing = Object.entries(entry ?? {}).filter(([field]) => isRecord(present) && !(field in present));
  const kept: string[] = [];
  let table = "";
  for (const line of text.split(/(?<=\n)/)) {
    const bare = line.replace(/[\s"']/g, "");
    if (bare.startsWith("[")) table = bare.slice(1, bare.indexOf("]"));
    if (entry) {
      const field = Object.entries(entry).find(([field]) => table === name && bare.startsWith(`${field}=`));
      kept.push(field ? line.replace(/\S[^\r\n]*/, () => lineOf(field)) : line);
      if (table === name && bare.startsWith("["))
        kept.push(...missing.map((one) => lineOf(one) + (line.endsWith("\r\n") ? "\r\n" : "\n")));
    } else if (!`${table}.`.startsWith(`${name}.`) || bare === "" || bare.startsWith("#")) kept.push(line);
    else if (bare.startsWith("[") && kept.at(-1)?.trim() === "") kept.pop();
  }
  return kept.join("");
}

/** The same text for the same data, whether or not it has an empty table of servers. */
function canonical(document: Table, key: string): string {
  return JSON.stringify({ [key]: {}, ...document }, (_, value: unknown) => {
    if (typeof value === "bigint") return String(value);
    return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  });
}

function readToml(text: string, file: string): Table {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  } catch (thrown) {
    if (!(thrown instanceof TomlError)) throw thrown;
    const { line, column, message } = thrown;
    const details = { file, line, column, fix: "correct it, then run this again" };
    throw new Refusal(error("invalid_toml", message.split("\n")[0] ?? message, details));
  }
}
