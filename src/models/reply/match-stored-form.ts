/** Gives LF text the file's BOM and line endings, and a last newline. In a mixed file, each old line keeps its own. */
export function matchStoredForm(content: string, current = ""): string {
  const bom = current.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = content.replace(/^\uFEFF/, "");
  const lines = (text.endsWith("\n") ? text.slice(0, -1) : text).split("\n");
  const stored = current.slice(bom.length).split("\n").slice(0, -1);
  const crlf = stored.filter((line) => line.endsWith("\r")).length;
  const usual = crlf * 2 > stored.length ? "\r\n" : "\n";
  if (crlf === 0 || crlf === stored.length) return bom + lines.join(usual) + usual;

  const endings = new Map<string, string[]>();
  for (const line of stored.reverse()) {
    const [key, ending] = line.endsWith("\r") ? [line.slice(0, -1), "\r\n"] : [line, "\n"];
    const known = endings.get(key) ?? [];
    known.push(ending);
    endings.set(key, known);
  }
  return bom + lines.map((line) => line + (endings.get(line)?.pop() ?? usual)).join("");
}
