import { isDeepStrictEqual } from "node:util";
import { error, Refusal } from "../../formats/diagnostic.js";
import { editJson } from "../../formats/json/edit-json.js";
import { isRecord } from "../../formats/json/is-record.js";
import { parseJson } from "../../formats/json/parse-json.js";
import { accept, type Path } from "../../formats/reading.js";
import { type Adapter, keepFlags } from "./adapters.js";

type Hooks = NonNullable<Adapter["hooks"]>;

/** A JSON settings file that is being edited. */
class Settings {
  constructor(
    readonly file: string,
    public text: string,
  ) {
    if (text.trim() === "") this.text = "{\n}\n";
  }

  get(path: Path): unknown {
    return path.reduce((value, key) => Reflect.get(Object(value), key), accept(parseJson(this.text, this.file)));
  }

  /** Refuses to write over a value of another kind. */
  expect(path: Path, kind: "an object" | "a list"): void {
    const value = this.get(path);
    if (value === undefined || (kind === "a list" ? Array.isArray(value) : isRecord(value))) return;
    const details = { ...parseJson(this.text, this.file).locate(path), fix: "correct it, then run this again" };
    throw new Refusal(error("invalid_settings", `${path.join(".") || "the document"} must be ${kind}`, details));
  }

  set(path: Path, value: unknown): void {
    if (!isDeepStrictEqual(this.get(path), value)) this.text = editJson(this.text, [{ path, value }]);
  }

  /** Takes along each container that this leaves empty, unless a comment stands in it. */
  remove(path: Path): void {
    if (this.get(path) === undefined) return;
    this.set(path, undefined);
    const parent = path.slice(0, -1);
    if (parent.length === 0 || Object.keys(Object(this.get(parent))).length > 0) return;
    const comments = (text: string): number => text.split(/\/[/*]/).length;
    if (comments(editJson(this.text, [{ path: parent, value: undefined }])) === comments(this.text))
      this.remove(parent);
  }
}

/** Sets our fields of the server's entry and keeps the user's, such as `env`. With no entry, removes it. */
export function editJsonServer(text: string, file: string, key: string, entry?: Record<string, unknown>): string {
  const settings = new Settings(file, text);
  const path = [key, "specproof"];
  for (const place of [[], [key], path]) settings.expect(place, "an object");
  if (settings.get(path) === undefined && entry === undefined) return text;
  if (entry === undefined) settings.remove(path);
  else if (settings.get(path) === undefined) settings.set(path, entry);
  else
    for (const [field, value] of Object.entries(keepFlags(entry, settings.get(path))))
      settings.set([...path, field], value);
  return settings.text;
}

/** Adds both hooks, or points those that are there at `launch`, keeping their flags. With no `launch`, removes them. */
export function editHooks(text: string, file: string, hooks: Hooks, launch?: string): string {
  const settings = new Settings(file, text);
  for (const place of [[], ["hooks"]]) settings.expect(place, "an object");
  const untouched = settings.text;
  for (const [key, value] of Object.entries((launch && hooks.header) || {})) {
    if (settings.get([key]) === undefined) settings.set([key], value);
  }
  for (const [name, event] of Object.entries(hooks.events)) {
    settings.expect(["hooks", event], "a list");
    const words = ` hook ${name}`;
    const ours = findOurs(settings, ["hooks", event], words);
    if (launch === undefined) {
      for (const { path } of ours.toReversed()) settings.remove(path);
    } else if (ours.length === 0) {
      const entry = hooks.entry(launch + words);
      settings.set(["hooks", event, -1], hooks.grouped ? { hooks: [entry] } : entry);
    } else {
      for (const { path, rest } of ours) if (rest) settings.set([...path, "command"], launch + rest);
    }
  }
  return settings.text === untouched ? text : settings.text;
}

/** The ways that we start specproof. A command that the user wrapped in more is left as it is. */
const ourLaunch = /^(?:specproof|node "[^"]*")(?= hook )/;

function findOurs(settings: Settings, list: Path, words: string): { path: Path; rest?: string }[] {
  const items = settings.get(list);
  return (Array.isArray(items) ? items : []).flatMap((item: unknown, index) => {
    if (!isRecord(item)) return [];
    if (Array.isArray(item.hooks)) return findOurs(settings, [...list, index, "hooks"], words);
    const { command } = item;
    if (typeof command !== "string" || !command.includes("specproof") || !command.includes(words)) return [];
    return [{ path: [...list, index], rest: ourLaunch.test(command) ? command.replace(ourLaunch, "") : undefined }];
  });
}
