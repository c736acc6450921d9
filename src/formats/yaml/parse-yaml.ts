import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from "yaml";
import { error, messageOf } from "../diagnostic.js";
import type { Path, Reading, SourcePlace } from "../reading.js";

/** The parser's check for duplicate keys is quadratic, and no YAML that we read comes near this. */
const maxCharacters = 256 * 1024;

const tooDeep = { message: "this is nested far too deeply to be read", fix: "flatten it" };

const faults: Record<string, { message?: string; fix: string }> = {
  TAB_AS_INDENT: { fix: "indent with spaces" },
  DUPLICATE_KEY: { message: "this key appears twice", fix: "keep one of them" },
  MULTIPLE_DOCS: { message: "the file holds more than one document", fix: "remove the --- between them" },
  BLOCK_AS_IMPLICIT_KEY: { fix: 'check the indentation, and put a value that holds ": " in quotes' },
  RESOURCE_EXHAUSTION: tooDeep,
  BAD_DQ_ESCAPE: { fix: "use single quotes around a value with backslashes" },
};

/** What comes along when YAML is copied from a page or a chat. The parser's own message would not name it. */
const pasted = [
  { sign: /^```/, message: "this line is a Markdown code fence", fix: "remove the ``` lines" },
  { sign: /\u00A0/, message: "this line holds a non-breaking space", fix: "type its spaces again" },
];

/** One YAML document as plain data; an empty one is null. A path is located at its key, else at its nearest parent. */
export function parseYaml(source: string, file: string): Reading<unknown> {
  const text = source.replace(/^\uFEFF/, "").replace(/\r(?!\n)/g, "\n");
  const lineCounter = new LineCounter();
  const place = (offset: number): SourcePlace => {
    const { line, col } = lineCounter.linePos(offset);
    return { file, line, column: col };
  };
  const refuse = (code: string, message: string, details: object = { file }): Reading<unknown> => ({
    value: undefined,
    diagnostics: [error(code, message, details)],
    locate: () => ({ file }),
  });
  if (text.length > maxCharacters) return refuse("too_large", `YAML is limited to ${maxCharacters / 1024} KiB`);

  try {
    const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
    // Later errors are mostly echoes of the first.
    const [first] = document.errors;
    if (first !== undefined) {
      const line = text.split("\n")[lineCounter.linePos(first.pos[0]).line - 1] ?? "";
      const fault = pasted.find(({ sign }) => sign.test(line)) ?? faults[first.code];
      const { message = first.message, fix = undefined } = fault ?? {};
      return refuse("invalid_yaml", message, { ...place(first.pos[0]), fix });
    }
    return { value: document.toJS(), diagnostics: [], locate: (path) => place(offsetOf(document, path)) };
  } catch (thrown) {
    return refuse("invalid_yaml", thrown instanceof RangeError ? tooDeep.message : messageOf(thrown));
  }
}

function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const part of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && `${key.value}` === `${part}`) : undefined;
    const start = pair?.key ?? (isSeq(node) ? node.items[Number(part)] : undefined);
    if (!isNode(start)) break;
    offset = start.range?.[0] ?? offset;
    node = pair ? pair.value : start;
  }
  return offset;
}
