/** A word keeps its quotes. `2>&1` is a word, not an operator. */
const token = /(?:[<>]&|[^\s'"\\;&|()]|\\[\s\S]|'[^']*'|"(?:[^"\\]|\\[\s\S])*")+|[;&|()\n]/g;
const operator = /^[;&|()\n]$/;

/** Rewrites the simple commands of a shell script. Where `rewrite` returns nothing, the text stays as it is. */
export function mapCommands(script: string, rewrite: (words: string[]) => string | undefined): string {
  let result = "";
  let copied = 0;
  let words: RegExpExecArray[] = [];
  const flush = () => {
    const [first, last] = [words[0], words.at(-1)];
    const rewritten = first && rewrite(words.map(([text]) => text));
    words = [];
    if (first === undefined || last === undefined || rewritten === undefined) return;
    result += script.slice(copied, first.index) + rewritten;
    copied = last.index + last[0].length;
  };
  for (const match of script.matchAll(token)) {
    if (operator.test(match[0])) flush();
    else words.push(match);
  }
  flush();
  return result + script.slice(copied);
}

export function commandsOf(script: string): string[][] {
  const commands: string[][] = [];
  mapCommands(script, (words) => void commands.push(words));
  return commands;
}

/** Programs that hand the word after `-c` to a shell. */
const takesScript = /(^|\/)(sh|bash|zsh|glob)$/;

/** As `mapCommands`, but also inside `sh -c '…'` and the like. */
export function mapInnerCommands(script: string, rewrite: (words: string[]) => string | undefined): string {
  return mapCommands(script, (words) => {
    const program = words.findIndex((word) => takesScript.test(word));
    const at = words.findIndex((word, index) => index > program && /^(-[eux]*c|--cmd)$/.test(word)) + 1;
    const [, single, double] = /^(?:'((?:[^']|'\\'')*)'|"([^"\\]*)")$/.exec(words[at] ?? "") ?? [];
    const inner = single?.replaceAll("'\\''", "'") ?? double;
    if (program < 0 || at === 0 || inner === undefined) return rewrite(words);
    const mapped = mapInnerCommands(inner, rewrite);
    if (mapped === inner) return undefined;
    return words.with(at, single === undefined ? `"${mapped.replaceAll('"', '\\"')}"` : inQuotes(mapped)).join(" ");
  });
}

export function innerCommandsOf(script: string): string[][] {
  const commands: string[][] = [];
  mapInnerCommands(script, (words) => void commands.push(words));
  return commands;
}

export function inQuotes(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

export function unquote(word: string): string {
  return word.replace(/^(["'])(.*)\1$/, "$2");
}
