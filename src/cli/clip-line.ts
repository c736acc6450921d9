import stringWidth from "string-width";

const graphemes = new Intl.Segmenter();

/** Cuts a line with no escapes to at most `columns` cells of a terminal, where some characters take two. */
export function clipLine(line: string, columns: number): string {
  if (stringWidth(line) <= columns) return line;
  let [kept, width] = ["", 0];
  for (const { segment } of graphemes.segment(line)) {
    width += stringWidth(segment);
    if (width >= columns) break;
    kept += segment;
  }
  return columns > 0 ? `${kept}…` : "";
}
