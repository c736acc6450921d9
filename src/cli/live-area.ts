import stringWidth from "string-width";
import { wrapLines } from "./wrap-lines.js";

export type Screen = Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns" | "rows">;
export interface Size {
  columns: number;
  rows: number;
}

const frameMilliseconds = { least: 100, most: 1000 };
/** The pause after a frame, in multiples of the time that it took. A local model needs the processor more. */
const restPerFrame = 40;
const tallest = 24;
const rowUp = "\x1b[A";
const eraseRow = "\x1b[2K";

/**
 * The last lines of a terminal, redrawn in place, with a log that grows above them. Piped, there is only the log.
 * The cursor stays visible, under the area, so that even a kill leaves the terminal in order.
 */
export class LiveArea {
  readonly isLive: boolean;
  private drawn: string[] = [];
  private timer: NodeJS.Timeout | undefined;

  /** `view` must keep within the size that it is given. */
  constructor(
    private readonly view: (size: Size) => string[],
    private readonly screen: Screen = process.stderr,
  ) {
    this.isLive = Boolean(screen.isTTY) && process.env.TERM !== "dumb";
  }

  /** Frames follow the clock, not events, so a busy run costs no more to show than a quiet one. */
  show(): void {
    if (this.isLive && !this.timer) this.drawAfter(frameMilliseconds.least);
  }

  hide(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.drawn.length > 0) this.replace("", []);
  }

  log(line: string): void {
    this.replace(`${this.isLive ? wrapLines(line, this.columns, 2) : line}\n`, this.drawn);
  }

  private get columns(): number {
    return this.screen.columns || 80;
  }

  private drawAfter(milliseconds: number): void {
    this.timer = setTimeout(() => {
      const started = performance.now();
      this.draw();
      const rest = (performance.now() - started) * restPerFrame;
      this.drawAfter(Math.min(Math.max(rest, frameMilliseconds.least), frameMilliseconds.most));
    }, milliseconds).unref();
  }

  private draw(): void {
    // A full row makes some terminals wrap, and rows that scroll off the top cannot be erased.
    const rows = Math.max(1, Math.min((this.screen.rows || tallest) - 2, tallest));
    const lines = this.view({ columns: this.columns - 1, rows });
    if (lines.join("\n") !== this.drawn.join("\n")) this.replace("", lines);
  }

  private replace(logged: string, lines: string[]): void {
    // A window that was made narrower has wrapped what was drawn.
    const height = this.drawn.reduce((sum, line) => sum + Math.max(1, Math.ceil(stringWidth(line) / this.columns)), 0);
    // Row by row, since tmux answers an erase of the whole screen by copying it into the scrollback.
    const erase = height > 0 ? `\r${eraseRow}${(rowUp + eraseRow).repeat(height)}` : "";
    this.drawn = lines;
    this.screen.write(erase + logged + lines.map((line) => `${line}\n`).join(""));
  }
}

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
