/** One Python statement, with the statements indented under it. */
export interface PythonBlock {
  /** The logical line, without comments or indentation. */
  head: string;
  decorators: string[];
  indent: string;
  /** Offsets of the whole statement, from the start of its first line to the end of its last. */
  start: number;
  end: number;
  body: PythonBlock[];
}

/** Enough of Python's grammar to find declarations: logical lines, nested by indentation. It accepts any text. */
export function outlinePython(text: string): PythonBlock[] {
  const top: PythonBlock[] = [];
  const open: PythonBlock[] = [];
  let decorators: PythonBlock[] = [];
  for (const line of logicalLines(text)) {
    if (line.head.startsWith("@")) {
      decorators.push(line);
      continue;
    }
    const block = {
      ...line,
      start: decorators[0]?.start ?? line.start,
      decorators: decorators.map(({ head }) => head),
    };
    decorators = [];
    while ((open.at(-1)?.indent.length ?? -1) >= block.indent.length) open.pop();
    (open.at(-1)?.body ?? top).push(block);
    for (const parent of open) parent.end = block.end;
    open.push(block);
  }
  return top;
}

function* logicalLines(text: string): Generator<PythonBlock> {
  let start = text.startsWith("\uFEFF") ? 1 : 0;
  let code = "";
  let depth = 0;
  for (let at = start; at <= text.length; ) {
    const character = text[at];
    if (character === undefined || (character === "\n" && depth === 0)) {
      const indent = /^[ \t]*/.exec(code)?.[0] ?? "";
      if (code.trim()) yield { head: code.trim(), decorators: [], indent, start, end: at, body: [] };
      code = "";
      start = ++at;
    } else if (character === "#") {
      const lineEnd = text.indexOf("\n", at);
      at = lineEnd < 0 ? text.length : lineEnd;
    } else if (character === "\\") {
      code += " ";
      at = Math.min(at + (text[at + 1] === "\r" ? 3 : 2), text.length);
    } else {
      const end = character === '"' || character === "'" ? endOfString(text, at) : at + 1;
      if ("([{".includes(character)) depth++;
      if (")]}".includes(character)) depth = Math.max(depth - 1, 0);
      code += text.slice(at, end);
      at = end;
    }
  }
}

function endOfString(text: string, start: number): number {
  const single = text.charAt(start);
  const quote = text.startsWith(single.repeat(3), start) ? single.repeat(3) : single;
  for (let at = start + quote.length; at < text.length; at++) {
    if (text[at] === "\\") at += text[at + 1] === "\r" ? 2 : 1;
    else if (text.startsWith(quote, at)) return at + quote.length;
    else if (text[at] === "\n" && quote === single) return at;
  }
  return text.length;
}

export function pythonTitles(source: string): (offset: number) => string[][] {
  const within = (blocks: PythonBlock[], offset: number): string[] | undefined => {
    const block = blocks.find(({ start, end }) => start <= offset && offset < end);
    const name = block && /^(?:async +def|def|class) +(\p{ID_Continue}+)/u.exec(block.head)?.[1];
    if (!block || offset < (block.body[0]?.start ?? block.end)) return name ? [name] : undefined;
    const inner = within(block.body, offset);
    return inner && name ? [name, ...inner] : inner;
  };
  const blocks = outlinePython(source);
  return (offset) => [within(blocks, offset) ?? []].filter((titles) => titles.length > 0);
}
