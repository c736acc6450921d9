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
