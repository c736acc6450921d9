import { readdirSync, statSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { pictureOf } from "../../formats/picture.js";
import {
  asMessage,
  estimatePrompt,
  type Message,
  type ModelRequest,
  type Reply,
  type Stop,
} from "../../models/model.js";
import { tryGit } from "../../workspace/git.js";
import { isSecret } from "../../workspace/guarded-paths.js";
import { mayBeSecret } from "../../workspace/list-needed-files.js";
import { pathInside, relativePath } from "../../workspace/project-path.js";
import { readBytes, readText } from "../../workspace/read-text.js";
import { type Match, searchFiles } from "../../workspace/search-files.js";
import { BadCall, callTool, defineTool, type Tool } from "./tool.js";

/** What a model may look at. */
export interface Sight {
  /** The user's project, whose git says what is ignored. */
  root: string;
  /** A copy of it, or the project itself. */
  folder: string;
  /** The model's window, which bounds one result. */
  contextTokens?: number;
}

const longestResult = 16_000;
/** The first line that a read asks for may fill the result. */
const longestLine = 2000;
const longestMatch = 200;
const largestPicture = { bytes: 2 * 2 ** 20, side: 8000 };

/** Makes the result of reading a picture, for a conversation that can hold one. */
type Show<Shown> = (text: string, picture: Uint8Array) => Shown;

/** How many characters one result may have: about a sixth of the window. */
export function resultLimit(contextTokens = Number.POSITIVE_INFINITY): number {
  return Math.min(longestResult, Math.floor(contextTokens / 2));
}

/** `read` and `search`. They show no secret file, and nothing outside the folder. */
export function lookingTools<Shown = never>(sight: Sight, show?: Show<Shown>): Tool<Shown>[] {
  const place = z.optional(z.number());
  return [
    defineTool(
      "read",
      `Show a file${show ? " or picture" : ""}, or its lines from..to, or list a folder. column starts part-way along the first line.`,
      { path: z.string(), from: place, to: place, column: place },
      (input) => read(sight, input, show),
    ),
    defineTool(
      "search",
      "Find lines that match a regular expression, in the project or under path.",
      { pattern: z.string(), path: z.optional(z.string()) },
      (input) => search(sight, input),
    ),
  ];
}

/** A copy gets no ignored secret unasked, so a named .env among its fixtures is test data. */
export const isHidden = (file: string): boolean =>
  isSecret(file) && !/(^|\/)(fixtures|testdata)\/[\w-]+\.env\/?$/.test(file);

/** The project-relative path that a model's words name, if it may be seen. */
export function visiblePath(folder: string, named: string): string {
  const file = named.startsWith("~") ? undefined : pathInside(folder, named);
  if (file === undefined) throw new BadCall(`${named} is outside the project. Give a path from its root.`);
  if ([file, `${file}/`, relativePath(folder, named)].some(isHidden)) throw new BadCall(`${named} may hold secrets.`);
  return file;
}

/** In the user's own folder lie ignored files that no copy gets, such as `service-account.json`. */
async function isIgnoredSecret(root: string, file: string): Promise<boolean> {
  if (![file, ...file.split("/")].some(mayBeSecret)) return false;
  return (await tryGit(root, ["check-ignore", "--quiet", "--", `./${file}`])).ok;
}

async function read<Shown>(
  sight: Sight,
  input: { path: string; from?: number; to?: number; column?: number },
  show?: Show<Shown>,
): Promise<string | Shown> {
  const { root, folder, contextTokens } = sight;
  const file = visiblePath(folder, input.path);
  if (folder === root && (await isIgnoredSecret(root, file))) throw new BadCall(`${input.path} may hold secrets.`);
  const limit = resultLimit(contextTokens);
  if (statSync(path.join(folder, file), { throwIfNoEntry: false })?.isDirectory()) {
    const entries = readdirSync(path.join(folder, file), { withFileTypes: true }).filter(({ name }) => name !== ".git");
    const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
    const shown = firstLines(names, limit);
    return [...shown, ...(shown.length < names.length ? [`(and ${names.length - shown.length} more)`] : [])].join("\n");
  }
  const bytes = readBytes(folder, file);
  const picture = bytes && pictureOf(bytes);
  if (picture) {
    const text = `${file} is a picture of ${picture.width} by ${picture.height} pixels.`;
    if (!show) return text;
    if (bytes.length <= largestPicture.bytes && Math.max(picture.width, picture.height) <= largestPicture.side)
      return show(text, bytes);
    return `${text} It is too large to show. Make a JPEG, or one of part of the page.`;
  }
  const lines = readText(folder, file)
    .replace(/^\uFEFF|\r?\n$/g, "")
    .split(/\r?\n/);
  const from = Math.max(1, Math.floor(input.from ?? 1));
  const wanted = lines.slice(from - 1, input.to);
  if (wanted.length === 0) throw new BadCall(`no such lines: ${file} has ${lines.length}.`);
  const column = Math.max(1, Math.floor(input.column ?? 1));
  const parts = wanted.map((text, at) =>
    partOfLine(text, from + at, at === 0 ? column : 1, at === 0 ? limit : longestLine),
  );
  const shown = firstLines(parts, limit);
  const to = from + shown.length - 1;
  const rest = shown.length < wanted.length ? [`(For the rest, read it with from: ${to + 1}.)`] : [];
  const start = column > 1 ? `, from column ${column}` : "";
  return [`${file}, lines ${from}-${to} of ${lines.length}${start}:`, ...shown, ...rest].join("\n");
}

function partOfLine(text: string, line: number, column: number, length: number): string {
  const end = column - 1 + length;
  const rest =
    text.length > end ? `… (For the rest of this line, read it with from: ${line}, column: ${end + 1}.)` : "";
  return cut(text, column - 1, end) + rest;
}

/** An end that would halve a surrogate pair moves back, since APIs refuse half a character. */
function cut(text: string, start: number, end: number): string {
  const whole = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  return text.slice(whole(start), whole(end));
}

async function search(sight: Sight, input: { pattern: string; path?: string }): Promise<string> {
  const under = visiblePath(sight.folder, input.path ?? ".");
  const matches = (await searchFiles(sight.root, sight.folder, input.pattern, under)).filter(
    ({ file }) => !isSecret(file),
  );
  if (matches.length === 0) return "No line matches.";
  const lines = matches.map(describeMatch);
  const shown = firstLines(lines, resultLimit(sight.contextTokens) / 2);
  if (shown.length === lines.length) return shown.join("\n");
  const files = [...new Set(matches.slice(shown.length).map(({ file }) => file))];
  const where = clip(files.join(", "), 4 * longestMatch);
  return [...shown, `(More lines match in ${where}. Narrow the pattern, or give a path.)`].join("\n");
}

/** As grep prints it, so that it can be given to `edit`. A long line is shown around its match, after the column to read from. */
function describeMatch({ file, line, column, text }: Match): string {
  if (text.length <= longestMatch) return `${file}:${line}:${text}`;
  if (column <= longestMatch / 2) return `${file}:${line}:${clip(text, longestMatch)}`;
  const start = column - longestMatch / 4;
  return `${file}:${line}:${start}:…${clip(cut(text, start - 1, text.length), longestMatch)}`;
}

function clip(text: string, length: number): string {
  return text.length > length ? `${cut(text, 0, length)}…` : text;
}

/** As many as fit in `limit` characters, and at least one. */
function firstLines(lines: string[], limit: number): string[] {
  let length = 0;
  return lines.filter((line, index) => {
    length += line.length + 1;
    return index === 0 || length <= limit;
  });
}

type Ask = (request: ModelRequest) => Promise<Reply | Stop>;

const mostLooks = 12;

/**
 * Lets a model read and search before it answers `request`. Its schema is left off meanwhile, since servers take a
 * schema or tools but not both. Undefined when the server takes no tools. `messages` ends before the answer.
 */
export async function askAfterLooking(
  ask: Ask,
  sight: Sight,
  request: ModelRequest,
): Promise<{ reply: Reply | Stop; messages: Message[] } | undefined> {
  const tools = lookingTools(sight);
  const messages = [...request.messages];
  const room = (sight.contextTokens ?? Number.POSITIVE_INFINITY) - (request.expectedTokens ?? 0);
  for (let looks = 1; ; looks++) {
    const reply = await ask({ ...request, messages: [...messages], tools, schema: undefined });
    if (reply.kind === "stop" && reply.code === "tools_refused") return undefined;
    if (reply.kind === "stop" || reply.flaw !== undefined || !reply.calls || looks > mostLooks + 1)
      return { reply, messages };
    messages.push(asMessage(reply));
    for (const call of reply.calls) {
      const enough = looks > mostLooks || estimatePrompt(messages) + resultLimit(sight.contextTokens) / 2 > room;
      const content = enough ? "You have looked enough. Give your answer now." : await callTool(tools, call);
      messages.push({ role: "tool", content, call });
    }
  }
}
